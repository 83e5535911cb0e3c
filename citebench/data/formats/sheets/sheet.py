"""One of a user's tables, as batches."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from citebench._support.progress import log
from citebench.data.corpus.assembly import Batch
from citebench.data.corpus.columns import clean_ids, clean_text, read_years
from citebench.data.corpus.corpus import PAPER_SCHEMA
from citebench.data.corpus.people import clean_people
from citebench.data.formats.sheets import dialects
from citebench.data.formats.sheets.layout import Layout
from citebench.data.formats.sheets.year_columns import YearColumns
from citebench.data.formats.table import TableSource


class Sheet:
    """A `table` with this `layout`, which holds papers, citations or counts, as its `role` says."""

    def __init__(self, table: TableSource, layout: Layout, role: str) -> None:
        self.table = table
        self.layout = layout
        self.role = role
        self._year_columns = YearColumns(layout.years, table.source)

    def batches(self) -> Iterator[Batch]:
        """All of its rows."""
        if self.role == "papers":
            yield from self._paper_batches()
            return
        for raw in self.table.pieces():
            if self.role == "citations":
                yield Batch(citations=self._select(raw, "citing", "cited"), strict=True)
            elif self.layout.years:
                counts = self._year_columns.counts(raw, raw[self.layout.ours["id"]], born=None)
                yield Batch(counts=counts, strict=True)
            else:
                yield Batch(counts=self._select(raw, "id", "year", "count"), strict=True)

    def papers(self, raw: pl.DataFrame, typical: pl.DataFrame) -> pl.DataFrame:
        """Our columns of `raw` rows of papers. The `typical` rows show how authors are joined."""
        ours = self.layout.ours
        wanted = (name for name in (*PAPER_SCHEMA, "fields", "references") if name in ours)
        papers = self._select(raw, *wanted)
        if "authors" in ours:
            papers = papers.with_columns(clean_people(papers["authors"], typical[ours["authors"]]))
        if ours.get("id") != "id" and "title" in ours:
            papers = papers.with_columns(self._ids_of_an_export(raw, papers))
        return papers

    def extras(self, raw: pl.DataFrame) -> pl.DataFrame:
        """The columns of `raw` rows of papers that a forecast can be grouped by."""
        names = [name for name in self.layout.unused() if not dialects.may_be_lifetime_total(name)]
        if "fields" in self.layout.ours:
            names.append(self.layout.ours["fields"])
        flat = [name for name in names if not raw.schema[name].is_nested()]
        return raw.select(raw[name].cast(pl.String) for name in flat)

    def _select(self, raw: pl.DataFrame, *names: str) -> pl.DataFrame:
        return pl.DataFrame([raw[self.layout.ours[name]].alias(name) for name in names])

    def _paper_batches(self) -> Iterator[Batch]:
        self._tell_unused_columns()
        first = None
        for piece in self.table.pieces():
            first = piece if first is None else first
            raw = piece
            if self.layout.years:
                raw = piece.filter(~dialects.is_no_paper(piece[self.layout.ours["year"]]))
            papers = self.papers(raw, first)
            dropped = Counter({"no year": piece.height - raw.height})
            batch = Batch(papers, self.extras(raw), strict=True, dropped=dropped)
            if self.layout.years:
                born = read_years(papers["year"])
                batch.counts = self._year_columns.counts(raw, papers["id"], born)
            yield batch

    def _tell_unused_columns(self) -> None:
        warning = " (dropped: it may be a lifetime total)"
        names = [
            name + warning if dialects.may_be_lifetime_total(name) else name
            for name in self.layout.unused()
        ]
        if names:
            log.info("Columns of the papers that no model sees: %s", ", ".join(names))

    def _ids_of_an_export(self, raw: pl.DataFrame, papers: pl.DataFrame) -> pl.Series:
        """Each paper's first id. One without any, as exports have, gets its title and year."""
        parts = [clean_text(papers["title"])]
        if "year" in papers.columns:
            parts.append(read_years(papers["year"]))
        label = pl.concat_str(map(pl.lit, parts), separator=", ", ignore_nulls=True)
        candidates = [self.layout.ours.get("id"), *dialects.ALIASES["id"]]
        given = [clean_ids(clean_text(raw[name])) for name in candidates if name in raw.columns]
        ids = papers.with_columns(
            label=label.replace("", None),
            given=pl.coalesce(*map(pl.lit, given), pl.lit(None, pl.String)),
        )
        number = pl.int_range(1, pl.len() + 1).over("label", "given")
        numbered = pl.when(number > 1).then(pl.format("{} ({})", "label", number))
        return ids.select(id=pl.coalesce("given", numbered, "label")).to_series()
