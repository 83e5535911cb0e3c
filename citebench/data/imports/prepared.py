"""One batch of an import, cleaned, filtered and ready to be stored. This is the work that runs on every core."""

import gc
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import polars as pl

from citebench.data.corpus import store
from citebench.data.corpus.build import clean_papers
from citebench.data.corpus.columns import clean_ids, clean_text, clean_years, read_years
from citebench.data.corpus.counts import clean_counts
from citebench.data.formats.batch import Batch, references_of
from citebench.errors import CitebenchError

REQUIRABLE = ("title", "abstract", "authors", "venue", "references")


@dataclass(frozen=True)
class Filters:
    """A kept paper has one of the `fields`, one of the `venues`, one of the `years`, and all that is `required`."""

    fields: Sequence[str] = ()
    venues: Sequence[str] = ()
    years: tuple[int, int] | None = None
    required: Sequence[str] = ()


@dataclass
class PreparedBatch:
    """Ids are replaced by 64-bit hashes, so that 50 million references take little room.

    `stored` has parts for the store, by table. `keys` has a row for each paper among them: `id`, `key`, `year`,
    `updated`. `tables` has `citations`, `counts`, `abstracts` and `merges`.
    """

    stored: dict[str, bytes] = field(default_factory=dict)
    keys: pl.DataFrame | None = None
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    records: int = 0
    years_seen: Counter[int] = field(default_factory=Counter)
    strict: bool = False
    dropped: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)


def key_of(ids: pl.Series) -> pl.Series:
    return clean_ids(ids).hash(0)


def prepare(filters: Filters, make: Callable[[], Batch]) -> PreparedBatch:
    # Decoding makes millions of lists and no cycle. The collector would spend a quarter of the time on them.
    gc.disable()
    try:
        batch = make()
    finally:
        gc.enable()
    part = PreparedBatch(strict=batch.strict, dropped=batch.dropped, notes=batch.notes)
    citations = batch.citations
    if batch.papers is not None:
        part.records = batch.papers.height + batch.dropped.total()
        raw = _keep_papers(batch, batch.papers, filters, part)
        citations = (
            references_of(raw.with_columns(pl.col("id").hash(0)))
            if "references" in raw.columns
            else None
        )
    elif citations is not None:
        citations = _with_day(citations).with_columns(key_of(citations["citing"]))
    if citations is not None:
        part.tables["citations"] = citations.with_columns(key_of(citations["cited"]))
    if batch.counts is not None:
        copies = _with_day(batch.counts)
        if part.keys is not None:  # so that memory follows the kept papers, not the whole dump
            copies = copies.filter(key_of(copies["id"]).is_in(part.keys["key"].implode()))
            if not batch.strict:
                possible = read_years(copies["year"]).is_not_null()
                copies, part.notes["yearly counts with an impossible year"] = (
                    copies.filter(possible),
                    len(possible) - int(possible.sum()),
                )
        counts = clean_counts(copies, repeats=part.keys is not None)
        part.tables["counts"] = counts.with_columns(key_of(counts["id"]), copies["updated"])
    if batch.abstracts is not None:
        part.tables["abstracts"] = pl.DataFrame(
            [key_of(batch.abstracts["id"]), clean_text(batch.abstracts["abstract"])]
        ).drop_nulls()
    if batch.merges is not None:
        part.tables["merges"] = pl.DataFrame(
            [key_of(column) for column in batch.merges.drop_nulls()]
        )
    return part


def _with_day(table: pl.DataFrame) -> pl.DataFrame:
    return table if "updated" in table.columns else table.with_columns(updated=pl.lit(0, pl.Int32))


def _keep_papers(
    batch: Batch, raw: pl.DataFrame, filters: Filters, part: PreparedBatch
) -> pl.DataFrame:
    """Fill in the part's papers, and return their raw rows."""
    ids = clean_ids(raw["id"])
    years = (
        clean_years(raw["year"], ids, optional=True) if batch.strict else read_years(raw["year"])
    )
    raw = _with_day(raw).with_columns(ids, years).with_row_index("place")

    def keep(cause: str, condition: pl.Expr) -> None:
        nonlocal raw
        before, raw = raw.height, raw.filter(condition)
        part.dropped[cause] += before - raw.height

    def column(name: str, option: str) -> pl.Expr:
        if name not in raw.columns:
            raise CitebenchError(
                f"{option} needs each paper's {name}, and this source does not have them with its papers."
            )
        return pl.col(name)

    keep("no id", pl.col("id").is_not_null())
    keep("no year", pl.col("year").is_not_null())
    if filters.fields:
        keep(
            "in another field",
            column("fields", "--field")
            .list.eval(_matches(pl.element(), filters.fields))
            .list.any(),
        )
    if filters.venues:
        keep(
            "in another venue", _matches(column("venue", "--venue").cast(pl.String), filters.venues)
        )
    for name in filters.required:
        value = column(name, "--require")
        text = value.list.join("") if raw.schema[name].is_nested() else value.cast(pl.String)
        keep(f"no {name}", text.str.strip_chars() != "")
    part.years_seen = Counter(dict(raw["year"].value_counts().rows()))
    if filters.years:
        keep("outside the years", pl.col("year").is_between(*filters.years))
    if raw.height:
        part.stored["papers"] = store.encode(clean_papers(raw))
        if batch.extras is not None and batch.extras.width:
            part.stored["extras"] = store.encode(batch.extras[raw["place"]])
    part.keys = raw.select("id", "year", "updated", key=pl.col("id").hash(0))
    return raw


def _matches(text: pl.Expr, patterns: Sequence[str]) -> pl.Expr:
    """In any letter case, and with `*` for anything."""
    choices = (
        ".*".join(map(pl.escape_regex, re.split(r"\*+", pattern.strip()))) for pattern in patterns
    )
    return text.str.strip_chars().str.contains(f"(?i)^(?:{'|'.join(choices)})$")
