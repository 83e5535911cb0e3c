"""Takes a reference apart, whether Scopus or Web of Science wrote it.

    Quill, A., Title (2015) Source, 3 (2), pp. 11-20        Scopus until 2022
    Quill A., Title, Source, 3, 2, pp. 11-20, (2015)        Scopus since 2023
    Quill A, 2015, J LANTERN STUD, V3, P11, DOI 10.5555/1   Web of Science

Any part may be missing, and a name may hold a comma, so no part is found by its position.
"""

import polars as pl

from citebench.data.formats.vendors.spelling import folded, folded_number

_YEAR = r"(?:1[5-9]|20)[0-9]{2}"
_SCOPUS_YEAR_AT_END = rf"(?:^|, )\(({_YEAR})\)$"
_SCOPUS_YEAR_INSIDE = rf"(?:^| )\(({_YEAR})\)(?:[ ,.]|$)"
# An issue may follow the volume, in brackets or after a comma.
_SCOPUS_VOLUME = r", ([0-9][0-9A-Z-]*)(?: \([^()]*\)|, [0-9][^,]*)?, pp?\. "
_SCOPUS_PAGE = r", pp?\. ([A-Za-z0-9]+)"
_WOS_YEAR = rf"(?:^|, )({_YEAR})(?:,|$)"
_WOS_SOURCE = rf"(?:^|, ){_YEAR}, ([^,]+)"
_WOS_VOLUME = r", V([A-Z]{0,3}[0-9][^, ]*)"
# A page that begins with a letter has a small p.
_WOS_PAGE = r", (?:P|p|ARTN )([A-Za-z]{0,3}[0-9][^, ]*)"


def with_years(references: pl.DataFrame) -> pl.DataFrame:
    """The `references`, whose `text` is given, with their `year` and whether each `is_scopus`."""
    text = pl.col("text")
    at_end = text.str.tail(len(", (2015)")).str.extract(_SCOPUS_YEAR_AT_END)
    inside = pl.when(text.str.contains("(", literal=True)).then(text)
    dated = references.with_columns(year=at_end.fill_null(inside.str.extract(_SCOPUS_YEAR_INSIDE)))
    is_scopus = pl.col("year").is_not_null()
    year = pl.col("year").fill_null(pl.when(~is_scopus).then(text).str.extract(_WOS_YEAR))
    return dated.with_columns(is_scopus=is_scopus, year=year.cast(pl.Int32))


def with_places(references: pl.DataFrame) -> pl.DataFrame:
    """The `references` from `with_years`, with their folded `volume`, `page` and `source`.

    Scopus marks no source, so it is null there.
    """
    scopus = pl.when("is_scopus").then("text")
    wos = pl.when(~pl.col("is_scopus")).then("text")
    volume = pl.coalesce(scopus.str.extract(_SCOPUS_VOLUME), wos.str.extract(_WOS_VOLUME))
    page = pl.coalesce(scopus.str.extract(_SCOPUS_PAGE), wos.str.extract(_WOS_PAGE))
    placed = references.with_columns(volume=volume, page=page, source=wos.str.extract(_WOS_SOURCE))
    return placed.with_columns(
        volume=folded_number(pl.col("volume")),
        page=folded_number(pl.col("page")),
        source=folded(pl.col("source")),
    )
