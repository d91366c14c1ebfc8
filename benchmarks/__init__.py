"""Matches and their statistics."""

from vexzoo.benchmarks.intervals import WinShare
from vexzoo.benchmarks.matches import versus
from vexzoo.benchmarks.speed_run import speed
from vexzoo.benchmarks.standard import bench
from vexzoo.benchmarks.tournament import arena

__all__ = ["WinShare", "arena", "bench", "speed", "versus"]
