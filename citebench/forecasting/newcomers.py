"""Papers that appear after the last full year.

Such a paper is forecast before anything is known of its own year, and that year belongs to its window. A corpus
whose counts all arrive one year late turns exactly this into the ordinary task `cold-start`.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from citebench._support.progress import log
from citebench.data.corpus import Corpus
from citebench.data.corpus.build import clean_papers, link, pack, refuse_repeats
from citebench.data.corpus.columns import clean_ids, clean_years
from citebench.data.formats.batch import references_of
from citebench.data.formats.sheets import read_papers
from citebench.errors import CitebenchError, first_few


@dataclass(frozen=True)
class Newcomers:
    """`papers` are as in a corpus, `references` has `citing` and `cited` ids, and `extras` goes with the papers."""

    papers: pl.DataFrame
    references: pl.DataFrame
    extras: pl.DataFrame | None

    @classmethod
    def of(cls, corpus: Corpus) -> "Newcomers":
        """The papers of the unfinished years."""
        first, ids = (
            int(np.searchsorted(corpus.years, corpus.last_full_year, side="right")),
            corpus.papers["id"],
        )
        links = corpus.citations.filter(pl.col("citing") >= first)
        references = pl.DataFrame({end: ids.gather(links[end]) for end in ("citing", "cited")})
        return cls(
            corpus.papers[first:],
            references,
            None if corpus.extras is None else corpus.extras[first:],
        )

    @classmethod
    def read(cls, path: Path, corpus: Corpus) -> "Newcomers":
        """The papers of a user's file. Without a year, they appear in the one after the last full year."""
        raw, extras = read_papers(path)
        if raw.is_empty():
            raise CitebenchError(f"{path} holds no paper.")
        following, ids = corpus.last_full_year + 1, clean_ids(raw["id"])
        years = clean_years(
            raw["year"] if "year" in raw.columns else ids.clear(len(ids)).alias("year"),
            ids,
            optional=True,
        )
        papers = clean_papers(raw := raw.with_columns(ids, years.fill_null(following)))
        refuse_repeats(papers["id"])
        past = corpus.cut(corpus.last_full_year).papers
        if len(old := ids.filter(ids.is_in(past["id"].implode()))):
            raise CitebenchError(
                f"{path} has papers that the corpus holds already, such as {first_few(old)}. "
                "--task impact forecasts those."
            )
        if early := (papers["year"] < following).sum():
            log.warning(
                "Warning: %d papers of %s are dated before %d, and are forecast as if they appeared then.",
                early,
                path,
                following,
            )
        references = pl.DataFrame(schema={"citing": pl.String, "cited": pl.String})
        if "references" in raw.columns:
            references = references_of(raw)
            references = references.with_columns(clean_ids(references["cited"]))
        given = {
            "authors": papers["authors"].explode(),
            "venue": papers["venue"],
            "references": references["cited"],
        }
        for name, known in {
            "authors": past["authors"].explode(),
            "venue": past["venue"],
            "references": past["id"],
        }.items():
            if (
                len(known.drop_nulls())
                and (name != "references" or corpus.citations.height)
                and not given[name].is_in(known.implode()).any()
            ):
                log.warning(
                    "Warning: %s has no %s that the corpus knows, so its papers are forecast as having none. "
                    "The corpus has: %s.",
                    path,
                    name,
                    first_few(known.drop_nulls().tail(4)),
                )
        return cls(
            papers.with_columns(pl.col("year").clip(following)),
            references,
            extras if extras.width else None,
        )

    def __len__(self) -> int:
        return self.papers.height

    def joined(self, other: "Newcomers") -> "Newcomers":
        """These, and those of the others whose ids these do not have."""

        def unlike(column: str) -> pl.Expr:
            return ~pl.col(column).is_in(self.papers["id"].implode())

        return Newcomers(
            pl.concat([self.papers, other.papers.filter(unlike("id"))]),
            pl.concat([self.references, other.references.filter(unlike("citing"))]),
            None,
        )


def lagged(corpus: Corpus, newcomers: Newcomers) -> Corpus:
    """The full years of a corpus with each count dated a year later, and the newcomers as the next year's papers."""
    past, year = corpus.cut(corpus.last_full_year), corpus.last_full_year + 1
    dated = pl.lit(year, pl.Int32)
    new = newcomers.papers.with_columns(
        year=dated, venue_year=pl.when(pl.col("venue").is_not_null()).then(dated)
    ).sort("id")
    papers = pl.concat([past.papers, new], rechunk=True)

    def rows(ids: pl.Series, among: pl.DataFrame) -> np.ndarray:
        return ids.replace_strict(
            among["id"], np.arange(among.height), default=-1, return_dtype=pl.Int32
        ).to_numpy()

    pairs = pack(
        rows(newcomers.references["citing"], papers),
        rows(newcomers.references["cited"], past.papers),
    )
    citations = pl.concat(
        [past.citations, link([pairs], len(pairs), papers["year"].to_numpy())[0]], rechunk=True
    )
    counts = (
        past.citations.group_by("cited", "year").len("count").cast(pl.Int32)
        if past.counts is None
        else past.counts
    )
    first = corpus.first_counted_year + (corpus.first_counted_year > corpus.years[0])
    late = counts.with_columns(pl.col("year") + 1).sort("year", "cited")
    return Corpus(
        papers, citations, year, corpus.simulated, counts=late, counted=(int(first), year)
    )
