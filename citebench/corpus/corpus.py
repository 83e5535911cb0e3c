"""A corpus and its cut at a year."""

import hashlib
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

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
    """

    papers: pl.DataFrame
    citations: pl.DataFrame
    last_full_year: int
    simulated: bool = False
    dropped: Dropped = field(default_factory=Dropped)

    def __len__(self) -> int:
        return self.papers.height

    def __repr__(self) -> str:
        return f"<Corpus: {len(self):,} papers, {self.citations.height:,} citations, full to {self.last_full_year}>"

    @property
    def years(self) -> Ints:
        """Each paper's year, ascending."""
        return self.papers["year"].to_numpy()

    def cut(self, year: int) -> "Corpus":
        """The corpus as it stood at the end of `year`, with no trace of anything later."""
        if year > self.last_full_year:
            raise ValueError(f"Cannot cut at {year}: the corpus is complete only to {self.last_full_year}.")
        venue_known = pl.col("venue_year") <= year
        papers = self.papers.filter(pl.col("year") <= year).with_columns(
            pl.when(venue_known).then(pl.col(name)).alias(name) for name in ("venue", "venue_year")
        )
        return Corpus(papers, self.citations.filter(pl.col("year") <= year), year, self.simulated)

    def citation_counts(self, first: int | None = None, last: int | None = None) -> Ints:
        """Citations that each paper received from year `first` through `last`, both included."""
        dates = self.citations["year"].to_numpy()
        start = 0 if first is None else np.searchsorted(dates, first)
        stop = len(dates) if last is None else np.searchsorted(dates, last, side="right")
        return np.bincount(self.citations["cited"].to_numpy()[start:stop], minlength=len(self))

    def remarks(self) -> list[str]:
        """What anyone who reads a result on this corpus should be told."""
        remarks = []
        if self.years[-1] > self.last_full_year:
            remarks.append(f"The last full year is {self.last_full_year}; later years count as unfinished.")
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
        content = hashlib.sha256()
        for part in self.papers.iter_slices(50_000):
            text = BytesIO()
            part.write_ndjson(text)
            content.update(text.getbuffer())
        for end in ("citing", "cited"):
            content.update(self.citations[end].to_numpy().astype("<i4").tobytes())
        return content.hexdigest()[:16]
