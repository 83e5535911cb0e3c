"""Leaderboards, generated from stored results alone."""

from citebench.boards.build import leaderboard

__all__ = ["leaderboard"]
