"""Sentiment change: clusters of cited papers."""
