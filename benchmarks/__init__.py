"""Matches and their statistics."""

from vexzoo.benchmarks.intervals import WinShare
from vexzoo.benchmarks.matches import versus

__all__ = ["WinShare", "versus"]
