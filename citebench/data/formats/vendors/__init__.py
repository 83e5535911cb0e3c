"""Exports whose references are free text: Scopus, Web of Science, RIS and BibTeX."""

from citebench.data.formats.vendors.reader import chunks

__all__ = ["chunks"]
