"""Matches and their statistics."""

from vexzoo.benchmarks.arenas.matches import versus
from vexzoo.benchmarks.arenas.standard import bench
from vexzoo.benchmarks.arenas.tournament import arena
from vexzoo.benchmarks.stats.intervals import WinShare
from vexzoo.benchmarks.throughput.report import speed

__all__ = ["WinShare", "arena", "bench", "speed", "versus"]
