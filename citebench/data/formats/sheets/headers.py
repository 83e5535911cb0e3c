"""What the preview of a table tells, before any reader is chosen."""

import re
from collections.abc import Iterator

from citebench.data.formats.detection import Preview
from citebench.data.formats.sheets import dialects
from citebench.data.formats.sheets.layout import Layout

_LEAST_YEAR_COLUMNS = 3
# Every word of it has a digit, but for the last, which may be cut short.
_LIST_OF_IDS = re.compile(r"(?=\S*\d)(?:(?=\S*\d)\S++\s*+)++\S*+")
_WORDS = r'"?[^\W\d][^,;\t\n]{0,40}'
# A first line of short names, parted as a table's are.
_HEADER = re.compile(rf"\s*+{_WORDS}(?:[,;\t]{_WORDS})++\n")


def has_header(preview: Preview) -> bool:
    """Whether a `preview` has a column that we know, or at least begins as a table does."""
    is_known = any(header & dialects.KNOWN_NAMES for header in preview.headers)
    return is_known or _HEADER.match(preview.text) is not None


def has_ids_as_references(preview: Preview) -> bool:
    """Whether the table of a `preview` has our very columns, or references that are not prose."""
    are_ids = sum(_LIST_OF_IDS.fullmatch(cell) is not None for cell in preview.references)
    is_ours = any(header >= {"id", "year", "references"} for header in preview.headers)
    return is_ours or 2 * are_ids > len(preview.references)


def has_year_columns(preview: Preview) -> bool:
    """Whether the table of a `preview` has a column of counts for each year."""
    return any(len(layout.years) >= _LEAST_YEAR_COLUMNS for layout in _layouts(preview))


def is_whole(preview: Preview) -> bool:
    """Whether the table of a `preview` has papers with their references or yearly counts."""
    layouts = [layout for layout in _layouts(preview) if "year" in layout.ours]
    return any(layout.years or "references" in layout.ours for layout in layouts)


def is_addition(preview: Preview) -> bool:
    """Whether the table of a `preview` has citations or counts, and so needs one of papers."""
    return any(layout.likely_role() != "papers" for layout in _layouts(preview))


def _layouts(preview: Preview) -> Iterator[Layout]:
    """The layout of the row that names most of the known columns, if any does."""
    known = [header for header in preview.headers if header & dialects.KNOWN_NAMES]
    if known:
        header = max(known, key=lambda header: len(header & dialects.KNOWN_NAMES))
        yield Layout.of(sorted(header), {})
