"""Matches and their statistics."""

from vexzoo.benchmarks.arenas.matches import versus
from vexzoo.benchmarks.arenas.results import payoff_matrix
from vexzoo.benchmarks.arenas.standard import bench
from vexzoo.benchmarks.arenas.tournament import arena
from vexzoo.benchmarks.comparing import compare
from vexzoo.benchmarks.stats.intervals import WinShare
from vexzoo.benchmarks.stats.nash import nash_averaging
from vexzoo.benchmarks.throughput.report import speed

__all__ = [
    "WinShare",
    "arena",
    "bench",
    "compare",
    "nash_averaging",
    "payoff_matrix",
    "speed",
    "versus",
]
