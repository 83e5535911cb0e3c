"""Tables of papers, of citations and of yearly counts: users' own, and exports that have ids."""

from citebench.data.formats.sheets.edge_lists import NAME as EDGE_LISTS
from citebench.data.formats.sheets.folders import has_papers, tables_in, takes
from citebench.data.formats.sheets.headers import (
    has_header,
    has_ids_as_references,
    has_year_columns,
    is_addition,
    is_whole,
)
from citebench.data.formats.sheets.sources import chunks, chunks_of, read_papers

__all__ = [
    "EDGE_LISTS",
    "chunks",
    "chunks_of",
    "has_header",
    "has_ids_as_references",
    "has_papers",
    "has_year_columns",
    "is_addition",
    "is_whole",
    "read_papers",
    "tables_in",
    "takes",
]
