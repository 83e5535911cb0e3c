"""Turns a list of papers into their works at OpenAlex, which have yearly counts."""

from citebench.data.imports.lookup.works import Lookup

__all__ = ["Lookup"]
