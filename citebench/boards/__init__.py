"""Leaderboards, generated from stored results alone."""

from citebench.boards.build import leaderboard
from citebench.boards.comparison import compare

__all__ = ["compare", "leaderboard"]
