"""Users' own tables: papers, with citations, yearly counts, or a column of counts for each year."""

from citebench.data.formats.sheets.sources import chunks, read_papers, takes

__all__ = ["chunks", "read_papers", "takes"]
