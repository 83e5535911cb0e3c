"""Leaderboards, generated from stored results alone."""

from citebench.reports.boards.build import leaderboard
from citebench.reports.boards.comparison.compare import compare

__all__ = ["compare", "leaderboard"]
