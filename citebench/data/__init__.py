"""Corpora, the readers of their formats, the named data sets, and imports."""
