"""Papers that appear after the last full year.

Such a paper is forecast before anything is known of its own year, and that year belongs to its
window. A corpus whose counts all arrive one year late turns exactly this into a cold start.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from citebench._support.frames import Frame
from citebench._support.progress import log
from citebench.data.corpus import Corpus, rows_of
from citebench.data.corpus.build import clean_papers, link, pack, refuse_repeats
from citebench.data.corpus.bylines import split_bylines
from citebench.data.corpus.columns import clean_ids, clean_years
from citebench.data.corpus.emails import without_emails
from citebench.data.corpus.references import references_of
from citebench.data.formats.sheets import read_papers
from citebench.errors import CitebenchError, count_of, first_few
from citebench.registry import DEFAULT_TASK

_EXAMPLES = 4


@dataclass(frozen=True)
class Newcomers:
    """Some new papers.

    Attributes
    ----------
    papers, extras
        As in a `Corpus`.
    references
        The `citing` and `cited` ids of their references.
    """

    papers: pl.DataFrame
    references: pl.DataFrame
    extras: pl.DataFrame | None

    @classmethod
    def of(cls, corpus: Corpus) -> "Newcomers":
        """The papers of the unfinished years of a `corpus`."""
        first = int(np.searchsorted(corpus.years, corpus.last_full_year, side="right"))
        ids = corpus.papers["id"]
        links = corpus.citations.filter(pl.col("citing") >= first)
        references = pl.DataFrame({end: ids.gather(links[end]) for end in ("citing", "cited")})
        extras = None if corpus.extras is None else corpus.extras[first:]
        return cls(corpus.papers[first:], references, extras)

    @classmethod
    def read(cls, source: Path | Frame, corpus: Corpus) -> "Newcomers":
        """The papers of a user's `source`, by default of the first year that the `corpus` lacks."""
        name = name_of(source)
        raw, extras = split_bylines(*(without_emails(table)[0] for table in read_papers(source)))
        if raw.is_empty():
            raise CitebenchError(f"There is no paper in {name}.")
        following = corpus.last_full_year + 1
        ids = clean_ids(raw["id"])
        given_years = raw.get_column("year", default=ids.clear(len(ids)).alias("year"))
        years = clean_years(given_years, ids, optional=True)
        raw = raw.with_columns(ids, years.fill_null(following))
        papers = clean_papers(raw)
        refuse_repeats(papers["id"])
        past = corpus.cut(corpus.last_full_year)
        if len(old := ids.filter(ids.is_in(past.papers["id"].implode()))):
            raise CitebenchError(
                f"Among {name} are some that the corpus holds already, such as {first_few(old)}. "
                f"--task {DEFAULT_TASK} forecasts those."
            )
        if early := int((papers["year"] < following).sum()):
            log.warning(
                "Warning: the forecast takes %d as the year of %s dated earlier among %s.",
                following,
                count_of(early, "paper"),
                name,
            )
        references = _references(raw)
        _warn_of_strangers(name, papers, references, past)
        papers = papers.with_columns(pl.col("year").clip(following))
        return cls(papers, references, extras)

    def __len__(self) -> int:
        return self.papers.height

    def joined(self, other: "Newcomers") -> "Newcomers":
        """These, and those of the `other` papers whose ids these do not have."""
        ids = self.papers["id"].implode()
        papers = other.papers.filter(~pl.col("id").is_in(ids))
        references = other.references.filter(~pl.col("citing").is_in(ids))
        return Newcomers(
            pl.concat([self.papers, papers]), pl.concat([self.references, references]), None
        )


def name_of(source: Path | Frame) -> str:
    """What messages call a user's `source` of new papers."""
    return f"the papers of {source}" if isinstance(source, Path) else "the new papers"


def lagged(corpus: Corpus, newcomers: Newcomers) -> Corpus:
    """A `corpus` with each count dated a year later, and the `newcomers` as its last papers.

    It holds only the full years, and the one after them in which the newcomers appear.
    """
    past = corpus.cut(corpus.last_full_year)
    year = corpus.last_full_year + 1
    dated = pl.lit(year, pl.Int32)
    venue_year = pl.when(pl.col("venue").is_not_null()).then(dated)
    new = newcomers.papers.with_columns(year=dated, venue_year=venue_year).sort("id")
    papers = pl.concat([past.papers, new], rechunk=True)

    citing = rows_of(newcomers.references["citing"], papers["id"])
    pairs = pack(citing, rows_of(newcomers.references["cited"], past.papers["id"]))
    references, _ = link([pairs], len(pairs), papers["year"].to_numpy())
    citations = pl.concat([past.citations, references], rechunk=True)

    counts = past.counts
    if counts is None:
        counts = past.citations.group_by("cited", "year").len("count").cast(pl.Int32)
    late = counts.with_columns(pl.col("year") + 1).sort("year", "cited")
    first = corpus.first_counted_year
    if first > corpus.years[0]:  # the years of unknown counts end a year later too
        first += 1
    return Corpus(papers, citations, year, corpus.simulated, counts=late, counted=(first, year))


def _references(raw: pl.DataFrame) -> pl.DataFrame:
    if "references" not in raw.columns:
        return pl.DataFrame(schema={"citing": pl.String, "cited": pl.String})
    references = references_of(raw)
    return references.with_columns(clean_ids(references["cited"]))


def _warn_of_strangers(
    name: str, papers: pl.DataFrame, references: pl.DataFrame, past: Corpus
) -> None:
    """Say so if none of the authors, venues or references is written as the corpus has it."""
    given_and_known = {
        "authors": (papers["authors"].explode(), past.papers["authors"].explode()),
        "venue": (papers["venue"], past.papers["venue"]),
    }
    if past.citations.height:
        given_and_known["references"] = (references["cited"], past.papers["id"])
    for column, (given, all_known) in given_and_known.items():
        known = all_known.drop_nulls()
        if len(known) and not given.is_in(known.implode()).any():
            log.warning(
                "Warning: %s have no %s that the corpus knows, so they are forecast as having "
                "none. The corpus has: %s.",
                name,
                column,
                first_few(known.tail(_EXAMPLES)),
            )
