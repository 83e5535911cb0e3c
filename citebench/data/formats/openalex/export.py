"""The website's CSV export, which joins a list with bars and writes None for a missing item."""

import re
from collections import Counter
from functools import partial
from itertools import zip_longest
from pathlib import Path

import polars as pl

from citebench.data.corpus.build import require_columns
from citebench.data.formats.batch import Batch, Chunks
from citebench.data.formats.openalex import conventions
from citebench.data.formats.table import open_table
from citebench.errors import CitebenchError

_REQUIRED = ("id", "publication_year")
_YEARS, _COUNTS = "counts_by_year.year", "counts_by_year.cited_by_count"
_INSTITUTION_KEY = "'display_name': "
# The export's own columns that have no dot in their name.
_THEIRS = re.compile(
    r"^(is|has|apc|cited|citation|corresponding|publication|fulltext)_"
    r"|_(count|works|url|oa_location)$"
    r"|^(fwci|display_name|(created|updated)_date|primary_location|type_crossref|indexed_in"
    r"|datasets|versions)$"
)


def chunks(path: Path) -> Chunks:
    """The batches of the export at `path`."""
    table = open_table(path, expected=_REQUIRED)
    if any(kind.is_nested() for kind in table.empty.dtypes):
        raise CitebenchError(
            f"{path} has nested columns. Import the snapshot's JSON Lines, not its Parquet twin."
        )
    if not {"referenced_works", "counts_by_year", _YEARS} & set(table.empty.columns):
        raise CitebenchError(
            f"{path} has neither references nor yearly counts, as OpenAlex's CSV exports since "
            "2026 do not. Download the works from its API instead, with --filter."
        )
    require_columns(table.empty, _REQUIRED, table.source)
    for raw in table.pieces():
        yield partial(_batch_of, raw, path)


class _Columns:
    """The columns of some `raw` rows, of which any may be absent."""

    def __init__(self, raw: pl.DataFrame) -> None:
        self._names = set(raw.columns)

    def text(self, name: str) -> pl.Expr:
        if name not in self._names:
            return pl.lit(None, pl.String)
        return pl.col(name).cast(pl.String).replace("", None)

    def items(self, name: str) -> pl.Expr:
        return self.text(name).str.split("|").fill_null([])


def _batch_of(rows: pl.DataFrame, path: Path) -> Batch:
    columns = _Columns(rows)
    _refuse_printed_records(rows, columns, path)
    is_xpac = columns.text("is_xpac").str.to_lowercase().eq_missing("true")
    raw = rows.filter(~is_xpac)
    batch = Batch(dropped=Counter({conventions.XPAC: rows.height - raw.height}))
    if _YEARS not in raw.columns:
        batch.without_counts = raw.height
    table = _papers(raw, columns)
    # What the user added to the export, such as a department, has a plain name.
    added = [
        raw[name].cast(pl.String)
        for name in raw.columns
        if name not in table.columns and "." not in name and not _THEIRS.search(name)
    ]
    return conventions.fill(batch, table.hstack(added), _counts(raw, columns, path))


def _refuse_printed_records(raw: pl.DataFrame, columns: _Columns, path: Path) -> None:
    for name in ("referenced_works", "counts_by_year", "authorships"):
        if raw.select(columns.text(name).str.contains(r"^\[.+\]$").any()).item():
            raise CitebenchError(
                f"The column {name!r} of {path} holds lists as Python prints them, so this is no "
                "export of the website. Save the works as JSON Lines, and import those."
            )


def _papers(raw: pl.DataFrame, columns: _Columns) -> pl.DataFrame:
    field, subfield, domain = (
        columns.text(f"primary_topic.{level}.display_name")
        for level in ("field", "subfield", "domain")
    )
    topic = columns.text("primary_topic.display_name")
    institutions = columns.text("authorships.institutions").str.extract_all(
        rf"""{_INSTITUTION_KEY}('[^']*'|"[^"]*")"""
    )
    unquoted = pl.element().str.slice(len(_INSTITUTION_KEY) + 1).str.head(-1)
    people = _people(raw, columns)
    has_ids = pl.lit(people["ids"].list.drop_nulls().list.len() > 0)
    return raw.select(
        id=columns.text("id"),
        year=columns.text("publication_year"),
        title=pl.coalesce(columns.text("title"), columns.text("display_name")),
        abstract=columns.text("abstract"),
        venue=columns.text("primary_location.source.display_name"),
        updated=columns.text("updated_date"),
        authors=pl.when(has_ids).then(people["ids"]).otherwise(people["names"]),
        affiliations=institutions.list.eval(unquoted),
        keywords=columns.items("keywords.display_name"),
        fields=pl.concat_list(
            field, subfield, domain, topic, columns.items("concepts.display_name")
        ),
        references=columns.text("referenced_works").str.extract_all(r"[^|;,\s]+").fill_null([]),
        doi=columns.text("doi"),
        type=columns.text("type"),
        field=field,
        subfield=subfield,
        topic=topic,
        author_names=people["names"].list.join("; "),
    )


def _people(raw: pl.DataFrame, columns: _Columns) -> pl.DataFrame:
    """Each work's lists of author `ids` and `names`, with the printed name for a placeholder."""
    sources = {"ids": "author.id", "names": "author.display_name", "printed": "raw_author_name"}
    lists = {
        name: columns.items(f"authorships.{source}").list.eval(pl.element().replace("None", None))
        for name, source in sources.items()
    }
    people = raw.with_columns(**lists).select(*sources)
    all_ids = people["ids"].list.join("|").str.to_uppercase()
    if not all_ids.str.contains_any(list(conventions.PLACEHOLDER_AUTHORS)).any():
        return people
    rows = [_without_placeholders(*row) for row in people.rows()]
    return pl.DataFrame(rows, dict.fromkeys(("ids", "names"), pl.List(pl.String)), orient="row")


def _without_placeholders(
    ids: list[str | None], names: list[str | None], printed: list[str | None]
) -> tuple[list[str | None], list[str | None]]:
    authors = [
        (as_printed, as_printed) if conventions.is_placeholder(key or "") else (key, name)
        for key, name, as_printed in zip_longest(ids, names, printed)
    ]
    return [key for key, _ in authors], [name for _, name in authors]


def _counts(raw: pl.DataFrame, columns: _Columns, path: Path) -> pl.DataFrame:
    counts = raw.select(
        id=columns.text("id"),
        year=columns.items(_YEARS),
        count=columns.items(_COUNTS),
        updated=columns.text("updated_date"),
    )
    uneven = counts.filter(pl.col("year").list.len() != pl.col("count").list.len())
    if uneven.height:
        raise CitebenchError(
            f"In {path}, the work {uneven['id'][0]} has not as many counts as years in "
            "counts_by_year."
        )
    return counts.explode("year", "count")
