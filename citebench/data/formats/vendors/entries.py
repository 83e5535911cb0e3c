"""What the entries of RIS and of BibTeX have in common."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import polars as pl

from citebench.data.formats.vendors import scopus
from citebench.data.formats.vendors.records import (
    RECORDS_AT_ONCE,
    SCHEMA,
    SCOPUS,
    WEB_OF_SCIENCE,
    Records,
)

# Values for columns of the records' schema. Scopus joins an entry's references, so they come as
# the text `joined_references`.
Entry = dict[str, Any]

_SCHEMA = pl.Schema({**SCHEMA, "joined_references": pl.String()})
_KEYS = {SCOPUS: re.compile(scopus.EID), WEB_OF_SCIENCE: re.compile(r"\b(?:WOS|ISI):\w+")}
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])")
_TIMES_CITED = re.compile(r"(?i)(?:cited by ?|times cited in [a-z ]{,40}):? {,3}([0-9]+)")
_FIRST_PAGE = re.compile(r"\w+")


def records_of(entries: Iterable[Entry | str]) -> Iterator[Records]:
    """The `entries` in tables. A text stands for a broken one, and says where it is."""
    entries = iter(entries)
    while some := list(islice(entries, RECORDS_AT_ONCE)):
        table = pl.from_dicts([each for each in some if isinstance(each, dict)], _SCHEMA)
        split = scopus.split_references(table["joined_references"])
        table = table.with_columns(pl.col("references").fill_null([]).list.concat(split))
        broken = [each for each in some if isinstance(each, str)]
        yield Records(table.drop("joined_references"), broken=broken)


def identity(text: str) -> Entry:
    """The `id` and the `vendor` of an entry, if a vendor's key stands in this `text` of it."""
    for vendor, key in _KEYS.items():
        if found := key.search(text):
            return {"id": found[0].replace("ISI:", "WOS:"), "vendor": vendor}
    return {"id": None, "vendor": None}


def year_in(dates: Iterable[str]) -> str | None:
    """The first year in any of the `dates`."""
    found = _YEAR.search(" ".join(dates))
    return found[0] if found else None


def times_cited_in(notes: str) -> str | None:
    """The lifetime total that an entry's `notes` give, as in "Cited by: 3"."""
    found = _TIMES_CITED.search(notes)
    return found[1] if found else None


def first_page(pages: str) -> str | None:
    """The first of the `pages`, as in "11-20"."""
    found = _FIRST_PAGE.search(pages)
    return found[0] if found else None
