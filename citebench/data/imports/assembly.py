"""Joins the parts of an import. Texts go straight to the store and links to scratch files; only keys stay in memory."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from citebench.data.corpus.build import (
    check_last_full_year,
    guess_last_full_year,
    link,
    pack,
    refuse_repeats,
)
from citebench.data.corpus.counts import covered_years, tally
from citebench.data.corpus.store import BLANK, Writer
from citebench.data.formats.openalex import NO_COUNTS
from citebench.data.imports.prepared import PreparedBatch
from citebench.errors import CitebenchError

_BROKEN_NAMED = 20
_LONGEST_MERGE_CHAIN = 20
_MUCH_CITED, _STALE_SHARE = 10, 0.1


class Assembly:
    def __init__(self, writer: Writer, scratch: Path, *, counts: bool) -> None:
        self._writer, self._scratch, self._wants_counts = writer, scratch, counts
        self._keys: list[pl.DataFrame] = []
        self._spilled: dict[str, list[Path]] = {}
        self._sizes, self._dropped, self._notes = Counter[str](), Counter[str](), Counter[str]()
        self._years_seen = Counter[int]()
        self._strict = False
        self._known: np.ndarray | None = None

    def add(self, part: PreparedBatch) -> None:
        self._sizes["records"] += part.records
        self._dropped += part.dropped
        self._notes += part.notes
        self._years_seen += part.years_seen
        self._strict |= part.strict
        if part.keys is not None and part.keys.height:
            self._keys.append(part.keys)
            # Files may differ in their further columns, and the store lines these up by position.
            blank = pl.DataFrame(
                {BLANK: pl.repeat(None, part.keys.height, dtype=pl.String, eager=True)}
            )
            self._writer.add("papers", part.stored["papers"])
            self._writer.add("extras", part.stored.get("extras", blank))
        for name, table in part.tables.items():
            self._sizes[name] += table.height
            if part.keys is None and name in {"citations", "abstracts"}:
                table = table.filter(
                    self._is_known(table["citing" if name == "citations" else "id"])
                )
            files = self._spilled.setdefault(name, [])
            files.append(self._scratch / f"{name}-{len(files)}.arrow")
            table.write_ipc(files[-1])

    def _is_known(self, keys: pl.Series) -> np.ndarray:
        """Most rows of a whole dump are about papers that a filter left out, and need not wait on disk."""
        if self._known is None:
            self._known = np.sort(self._all_keys()["key"].to_numpy())
        wanted = keys.to_numpy()
        return (
            self._known[np.searchsorted(self._known, wanted).clip(max=len(self._known) - 1)]
            == wanted
        )

    def _all_keys(self) -> pl.DataFrame:
        if not self._keys:
            causes = ", ".join(
                f"{count:,} {cause}" for cause, count in self._dropped.most_common(5)
            )
            raise CitebenchError(
                f"None of the {self._sizes['records']:,} records is kept{causes and ': '}{causes}."
            )
        return pl.concat(self._keys)

    def finish(self, last_full_year: int | None, last_wanted: int | None) -> dict[str, Any]:
        """Write all that depends on the papers' rows. Returns the report."""
        merges = self._merges()
        papers = self._papers(merges)
        years, newest = papers["year"].to_numpy(), int(papers["updated"].to_numpy().max()) // 10_000
        rows = papers.select("key", "row", "updated")
        citations, dropped = link(self._pairs(rows, merges), self._sizes["citations"], years)
        self._writer.add("citations", citations)
        counted = self._counts(rows, years, newest)
        for file in self._spilled.get("abstracts", ()):
            found = pl.read_ipc(file).join(
                rows, left_on="id", right_on="key", maintain_order="left"
            )
            self._writer.add("abstracts", found.select("row", "abstract"))
            self._sizes["abstracts kept"] += found.height
        self._notes["abstracts of no kept paper"] = (
            self._sizes["abstracts"] - self._sizes["abstracts kept"]
        )
        if last_full_year is None:
            last_full_year = guess_last_full_year(self._years_seen, counted)
            # Papers after the last year that was asked for show that the source does not end there.
            last_full_year = (
                last_full_year if counted else min(last_full_year, last_wanted or last_full_year)
            )
            last_full_year = min(last_full_year, newest - 1) if newest else last_full_year
        else:
            first, last = counted or (int(years[0]), int(years[-1]))
            check_last_full_year(last_full_year, first, last)
        self._writer.facts |= {
            "last_full_year": last_full_year,
            "dropped": dropped,
            "counted": counted,
        }
        broken = [
            cause.removeprefix("broken: ")
            for cause in self._dropped.elements()
            if cause.startswith("broken: ")
        ]
        causes = Counter(
            {
                cause: count
                for cause, count in self._dropped.items()
                if not cause.startswith("broken: ")
            }
        )
        return {
            "records": self._sizes["records"],
            "papers": papers.height,
            "citations": citations.height,
            "first_year": int(years[0]),
            "last_year": int(years[-1]),
            "last_full_year": last_full_year,
            "counted": counted,
            "dropped_records": dict(causes + Counter(broken=len(broken))),
            "broken_records": broken[:_BROKEN_NAMED],
            "dropped_citations": asdict(dropped),
            "notes": dict(+self._notes),
        }

    def _scan(self, name: str) -> pl.LazyFrame:
        return pl.scan_ipc(self._spilled[name], glob=False)

    def _merges(self) -> pl.DataFrame:
        """`id` and what it was merged `into` in the end."""
        if "merges" not in self._spilled:
            return pl.DataFrame(schema={"id": pl.UInt64, "into": pl.UInt64})
        merges = self._scan("merges").unique("id", keep="last").collect()
        for _ in range(_LONGEST_MERGE_CHAIN):
            onward = merges.with_columns(pl.col("into").replace(merges["id"], merges["into"]))
            if onward.equals(merges):
                break
            merges = onward
        return merges.filter(pl.col("id") != pl.col("into"))

    def _papers(self, merges: pl.DataFrame) -> pl.DataFrame:
        """The newest copy of each paper, in the order of a corpus."""
        copies, self._keys = self._all_keys().with_row_index("position"), []
        if self._strict:
            refuse_repeats(copies["id"])
        newest = copies.sort("updated", maintain_order=True).unique("key", keep="last")
        merged = merges.join(newest, left_on="into", right_on="key", how="semi")
        papers = (
            newest.join(merged, left_on="key", right_on="id", how="anti")
            .sort("year", "id")
            .drop("id")
        )
        self._dropped += Counter(
            {
                "repeated": copies.height - newest.height,
                "merged into another": newest.height - papers.height,
            }
        )
        self._writer.add("order", papers.select("position"))
        return papers.with_columns(row=pl.int_range(pl.len(), dtype=pl.Int64).cast(pl.Int32))

    def _pairs(self, rows: pl.DataFrame, merges: pl.DataFrame) -> list[Any]:
        """The citations between kept papers, as `link` takes them."""
        if "citations" not in self._spilled:
            return []
        redirected = merges.join(rows, left_on="into", right_on="key").select("row", key="id")
        targets = pl.concat([rows.select("row", "key"), redirected]).rename({"row": "cited_row"})
        own = (
            self._scan("citations")
            .join(rows.lazy(), left_on="citing", right_on="key", build_side="force_right")
            .filter(_of_the_kept_copy())
        )
        known = own.select("row", "cited").join(
            targets.lazy(), left_on="cited", right_on="key", build_side="force_right"
        )
        parts = known.select("row", "cited_row").collect_batches(engine="streaming")
        return [pack(part["row"].to_numpy(), part["cited_row"].to_numpy()) for part in parts]

    def _counts(self, rows: pl.DataFrame, years: Any, newest: int) -> tuple[int, int] | None:
        """Store the yearly counts, if there are any, and return the years that they cover."""
        lacking = self._notes.pop(NO_COUNTS, 0)
        if not (self._wants_counts and self._sizes["counts"]):
            return None
        if lacking:
            raise CitebenchError(
                f"There are {lacking:,} {NO_COUNTS} among others that have them. Export all again, or give --no-counts."
            )
        counts = self._scan("counts").collect()
        if self._strict and counts.select(pl.struct("id", "year").is_duplicated().any()).item():
            raise CitebenchError(
                "A paper has more than one count for the same year, far apart or in two files."
            )
        own = (
            counts.join(rows, left_on="id", right_on="key")
            .filter(_of_the_kept_copy())
            .unique(["row", "year"])
        )
        if own.is_empty():
            raise CitebenchError(
                f"None of the {counts.height:,} yearly counts has the id of a kept paper."
            )
        self._notes["yearly counts of no kept paper"] = counts.height - own.height
        if not newest:
            self._notes["papers without any yearly count, taken as uncited"] = (
                rows.height - own["row"].n_unique()
            )
        counted = self._years_of_openalex(own, newest) if newest else covered_years(counts)
        self._writer.add("counts", tally(own.rename({"row": "cited"}), years, counted))
        return counted

    def _years_of_openalex(self, counts: pl.DataFrame, newest: int) -> tuple[int, int]:
        """It leaves out years without citations, and its window moves with the day of the record."""
        counts = counts.with_columns(pl.col("updated") // 10_000)
        first = int(
            counts.filter(pl.col("updated") == pl.col("updated").max())["year"].to_numpy().min()
        )
        # A new citation renews a record. So if many much-cited works have an old date, they are from an older export.
        dates = counts.filter(
            pl.col("year") == pl.col("updated") - 1, pl.col("count") >= _MUCH_CITED
        )["updated"].sort()
        last = int(dates[int(_STALE_SHARE * len(dates))]) if len(dates) else newest
        self._notes[f"works from an older export, so that the counts end in {last}"] = int(
            (dates < newest).sum()
        ) * (last < newest)
        self._notes["much-cited works with an old record, taken as uncited since"] = int(
            (dates < last).sum()
        )
        return min(first, last), last


def _of_the_kept_copy() -> pl.Expr:
    return pl.col("updated") == pl.col("updated_right")
