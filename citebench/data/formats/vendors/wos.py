"""Web of Science's records, whether they came as plain text, with tabs or as a workbook."""

from collections.abc import Iterator, Mapping

import polars as pl

from citebench.data.formats.table import TableSource, find_columns
from citebench.data.formats.vendors.records import WEB_OF_SCIENCE, Records, items
from citebench.data.formats.vendors.tables import further_columns, with_our_names

# The tag of each of our columns, and then its names in a workbook. The tag ID is Keywords Plus.
COLUMNS = {
    "id": ["UT", "UT (Unique WOS ID)", "UT (Unique ID)"],
    "year": ["PY", "Publication Year"],
    "early_year": ["EY"],
    "early_date": ["EA", "Early Access Date"],
    "title": ["TI", "Article Title"],
    "abstract": ["AB", "Abstract"],
    "venue": ["SO", "Source Title"],
    "short_venue": ["J9", "Journal Abbreviation"],
    "authors": ["AF", "Author Full Names"],
    "short_names": ["AU", "Authors"],
    "affiliations": ["C3", "Affiliations"],
    "addresses": ["C1", "Addresses"],
    "keywords": ["DE", "Author Keywords"],
    "fields": ["WC", "WoS Categories"],
    "references": ["CR", "Cited References"],
    "doi": ["DI", "DOI"],
    "pmid": ["PM", "Pubmed Id"],
    "type": ["DT", "Document Type"],
    "language": ["LA", "Language"],
    "publisher": ["PU", "Publisher"],
    "open_access": ["OA", "Open Access Designations"],
    "volume": ["VL", "Volume"],
    "page": ["BP", "Start Page"],
    "article_number": ["AR", "Article Number"],
    "times_cited": ["TC", "Times Cited, WoS Core"],
}
# A spreadsheet turns NOV 2021 into a date, or into Nov-21.
_FULL_YEAR, _SHORT_YEAR = r"\b((?:19|20)[0-9]{2})\b", r"^\p{L}{3}-([0-9]{2})$"
# bibliometrix leaves out the space. Before a digit, it is part of a DOI, as in 3.0.CO;2-C.
_BARE_SEMICOLON = r";([^0-9])"
_AUTHORS_OF_AN_ADDRESS = r"\[[^\[\]]*\]"
_ADDRESS_OF_AN_AUTHOR = r"\s*\([^()]*@[^()]*\)"


def records(table: TableSource, mapped: Mapping[str, str]) -> Iterator[Records]:
    """The records of a `table`, some of whose columns the user `mapped`."""
    columns = find_columns(table, COLUMNS, mapped)
    for piece in table.pieces():
        raw, ours = with_our_names(piece, columns, COLUMNS, table.source)
        # With nulls beside one long cell, replacing takes as long as if all cells were that long.
        cell = pl.col("references").fill_null("")
        respaced = cell.str.replace_all(_BARE_SEMICOLON, "; $1")
        spaced = pl.when(cell.str.contains("; ")).then(cell).otherwise(respaced)
        unwrapped = spaced.str.replace_all("\n", " ", literal=True)
        ours = ours.with_columns(unwrapped.str.replace_all("; ", "\n", literal=True))
        yield Records(from_texts(ours), further_columns(raw, columns))


def from_texts(texts: pl.DataFrame) -> pl.DataFrame:
    """The records in a table of `texts` that has all `COLUMNS`, and one reference to a line."""
    early = pl.col("early_date")
    early_year = pl.coalesce(early.str.extract(_FULL_YEAR), "20" + early.str.extract(_SHORT_YEAR))
    names = pl.coalesce("authors", "short_names").str.replace_all(_ADDRESS_OF_AN_AUTHOR, "")
    return texts.with_columns(
        *(items(pl.col(name)) for name in ("affiliations", "keywords", "fields")),
        year=pl.coalesce("year", "early_year", early_year),
        authors=items(names),
        author=items(pl.col("short_names")).list.first(),
        addresses=items(pl.col("addresses").str.replace_all(_AUTHORS_OF_AN_ADDRESS, "")),
        references=items(pl.col("references"), "\n"),
        # Old records have "ARTN 1234" or "UNSP 1234".
        article_number=pl.col("article_number").str.replace(r"^[A-Z]{3,4} ", ""),
        vendor=pl.lit(WEB_OF_SCIENCE),
    ).drop("early_year", "early_date", "short_names")
