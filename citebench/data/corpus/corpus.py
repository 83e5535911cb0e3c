"""A corpus and its cut at a year."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citebench.data.corpus.fingerprint import fingerprint

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

PAPER_SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "year": pl.Int32(),
        "title": pl.String(),
        "abstract": pl.String(),
        "authors": pl.List(pl.String),
        "affiliations": pl.List(pl.String),
        "keywords": pl.List(pl.String),
        "venue": pl.String(),
        "venue_year": pl.Int32(),
    }
)


@dataclass(frozen=True)
class Dropped:
    """How many citations of the source were left out, by cause."""

    unknown_id: int = 0
    self_citation: int = 0
    duplicate: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Papers and the citations among them. Make one with `build_corpus`.

    Attributes
    ----------
    papers
        The columns of `PAPER_SCHEMA`, sorted by (year, id), so a paper has the same row in every
        cut that holds it. Unknown text is null and an unknown list is empty.
    citations
        `citing` and `cited` (rows of `papers`) and `year`, the later of the two papers' years.
    last_full_year
        The last year whose citations are complete. For a cut, the year of the cut.
    counts, counted
        Yearly counts from outside the corpus (`cited`, `year`, `count`), and the first and last year
        that they cover. Where they are given, they are the history and the truth.
    extras
        Further columns of the user's table, row by row, to group a forecast by. No cut holds them.
    """

    papers: pl.DataFrame
    citations: pl.DataFrame
    last_full_year: int
    simulated: bool = False
    dropped: Dropped = field(default_factory=Dropped)
    counts: pl.DataFrame | None = None
    counted: tuple[int, int] | None = None
    extras: pl.DataFrame | None = None

    def __len__(self) -> int:
        return self.papers.height

    def __repr__(self) -> str:
        return f"<Corpus: {len(self):,} papers, {self.citations.height:,} citations, full to {self.last_full_year}>"

    @property
    def years(self) -> Ints:
        """Each paper's year, ascending."""
        return self.papers["year"].to_numpy()

    @property
    def first_counted_year(self) -> int:
        """Citations of earlier years are unknown."""
        return max(int(self.years[0]), self.counted[0] if self.counted else 0)

    @property
    def last_year(self) -> int:
        """The last year with any counts, finished or not."""
        return self.counted[1] if self.counted else int(self.years[-1])

    def cut(self, year: int) -> "Corpus":
        """The corpus as it stood at the end of `year`, with no trace of anything later."""
        if year > self.last_full_year:
            raise ValueError(
                f"Cannot cut at {year}: the corpus is complete only to {self.last_full_year}."
            )
        so_far, venue_known = pl.col("year") <= year, pl.col("venue_year") <= year
        papers = self.papers.filter(so_far).with_columns(
            pl.when(venue_known).then(pl.col(name)).alias(name) for name in ("venue", "venue_year")
        )
        counts = None if self.counts is None else self.counts.filter(so_far)
        counted = self.counted and (self.counted[0], year)
        return Corpus(
            papers,
            self.citations.filter(so_far),
            year,
            self.simulated,
            counts=counts,
            counted=counted,
        )

    def citation_counts(self, first: int | None = None, last: int | None = None) -> Ints:
        """Citations that each paper is known to have received from year `first` through `last`, both included."""
        table = self.citations if self.counts is None else self.counts
        dates = table["year"].to_numpy()
        start = 0 if first is None else np.searchsorted(dates, first)
        stop = len(dates) if last is None else np.searchsorted(dates, last, side="right")
        weights = None if self.counts is None else table["count"].to_numpy()[start:stop]
        return np.bincount(table["cited"].to_numpy()[start:stop], weights, len(self)).astype(
            np.int64, copy=False
        )

    def is_counted(self, first: int | None = None, last: int | None = None) -> NDArray[np.bool_]:
        """For each paper, whether `citation_counts` of these years is whole, and not just a lower bound."""
        start = np.maximum(self.years, first or 0)
        return (start >= self.first_counted_year) | (start > (last or self.last_full_year))

    def which_counts(self) -> str:
        if self.counted is None:
            return "citations among the corpus's own papers"
        return f"yearly counts from outside the corpus, for {self.counted[0]}-{self.counted[1]}"

    def remarks(self) -> list[str]:
        """What anyone who reads a result on this corpus should be told."""
        unknown = " Earlier years are unknown." if self.first_counted_year > self.years[0] else ""
        remarks = [f"Counts: {self.which_counts()}.{unknown}"]
        if max(self.last_year, self.years[-1]) > self.last_full_year:
            remarks.append(
                f"The last full year is {self.last_full_year}; later years count as unfinished."
            )
        causes = {
            "to or from unknown ids": self.dropped.unknown_id,
            "of a paper by itself": self.dropped.self_citation,
            "repeated": self.dropped.duplicate,
        }
        if dropped := [f"{count:,} {cause}" for cause, count in causes.items() if count]:
            remarks.append(f"Citations dropped: {', '.join(dropped)}.")
        return remarks

    def fingerprint(self) -> str:
        """A hash of the content, whatever files it came from."""
        links = [self.citations[end].to_numpy() for end in ("citing", "cited")]
        if self.counts is not None:
            links += [self.counts.to_numpy(), np.array(self.counted)]
        return fingerprint([self.papers], links)
