"""The six agents. Each judges a paper at its birth: by its own record, and by the corpus of the year before."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from citebench import Corpus
from citebench.kit import progress
from citebench_ba_cite.language import Judge
from citebench_ba_cite.ranking import VenueRanking

ROLES = {"A1": "first author", "A2": "last author", "A3": "middle authors"}
# The columns that each agent fills.
COLUMNS = {
    "reproducibility": ("R",),
    "quality": ("Q",),
    "collaboration": ("C",),
    "hotness": ("H",),
    "author": tuple(ROLES),
    "venue": ("V",),
}
_MARKS = range(1, 6)
_REPOSITORY = (
    r"(?i)github\.(com|io)|gitlab\.|bitbucket\.org|sourceforge\.net|zenodo\.|osf\.io|figshare\.|huggingface\.co"
    r"|(code|data|dataset|software|implementation)s?\b[^.]{0,60}\bavailable (at|from|on)\b"
)
_VENUE_SMOOTHING = 5


def topics() -> pl.Expr:
    """A paper's keywords or, without any, the terms of its title."""
    keywords = pl.col("keywords").list.eval(pl.element().str.to_lowercase())
    terms = pl.col("title").fill_null("").str.to_lowercase().str.extract_all(r"\p{L}[\p{L}\d-]{3,}")
    terms = terms.list.filter(~pl.element().is_in(sorted(ENGLISH_STOP_WORDS)))
    return (
        pl.when(keywords.list.len() > 0)
        .then(keywords)
        .otherwise(terms)
        .list.unique(maintain_order=True)
    )


def _percentile_mark(column: str) -> pl.Expr:
    return 1 + 4 * (pl.col(column).round(9).rank() - 0.5) / pl.len()


@dataclass(frozen=True)
class Agents:
    """Offline by default. With a `judge`, all but hotness ask it; a `ranking` marks the venues."""

    active: tuple[str, ...]
    ranking: VenueRanking | None = None
    judge: Judge | None = None

    def assess(
        self, cohort: pl.DataFrame, past: Corpus, venue_marks: dict[str, float]
    ) -> pl.DataFrame:
        """The scaled marks of one year's papers. An agent that is switched off gives zeros."""
        records = past.papers.with_columns(citations=past.citation_counts())
        agents: dict[str, Callable[[], pl.DataFrame]] = {
            "reproducibility": lambda: self._reproducibility(cohort),
            "quality": lambda: self._quality(cohort) / 5,
            "collaboration": lambda: self._collaboration(cohort) / 5,
            "hotness": lambda: _hotness(cohort, records.filter(year=past.last_full_year)),
            "author": lambda: self._reputation(cohort, records) / 5,
            "venue": lambda: pl.DataFrame(
                {"V": [venue_marks.get(venue, 1) / 5 for venue in cohort["venue"]]}
            ),
        }
        columns = {
            name: pl.zeros(cohort.height, eager=True)
            for names in COLUMNS.values()
            for name in names
        }
        for name in self.active:
            columns |= agents[name]().to_dict()
        return pl.DataFrame(columns).cast(pl.Float32)

    def venue_marks(self, venues: list[str], past: Corpus) -> dict[str, float]:
        """Each venue's prestige, from 1 to 5."""
        if "venue" not in self.active:
            return {}
        ranked = {venue: self.ranking.mark(venue) for venue in venues} if self.ranking else {}
        if self.judge:
            question = "Rate the prestige of this publication venue. A ranking's mark, if given, runs from 1 to 5."
            facts = {
                venue: {"venue": venue, "mark in a ranking": ranked.get(venue)} for venue in venues
            }
            return {venue: self.judge.mark(question, facts[venue], _MARKS) for venue in venues}
        if self.ranking:
            return {venue: mark or 1 for venue, mark in ranked.items()}
        logs = past.papers.select("venue", logs=np.log1p(past.citation_counts())).drop_nulls()
        prior = _VENUE_SMOOTHING * float(logs["logs"].to_numpy().mean()) if logs.height else 0.0
        means = logs.group_by("venue").agg(
            (pl.col("logs").sum() + prior) / (pl.len() + _VENUE_SMOOTHING)
        )
        return dict(means.select("venue", _percentile_mark("logs")).rows())

    def _ask(
        self, column: str, question: str, facts: pl.DataFrame, marks: range = _MARKS
    ) -> pl.DataFrame:
        assert self.judge
        answers = []
        with progress("Asking the language model", facts.height) as bar:
            for record in facts.iter_rows(named=True):
                answers.append(self.judge.mark(question, record, marks))
                bar.advance()
        return pl.DataFrame({column: answers})

    def _reproducibility(self, cohort: pl.DataFrame) -> pl.DataFrame:
        if self.judge:
            question = "Does this paper point to public code or data? 1 means yes and 0 no."
            return self._ask("R", question, cohort.select("title", "abstract"), range(2))
        return cohort.select(
            R=pl.any_horizontal(pl.col("title", "abstract").fill_null("").str.contains(_REPOSITORY))
        )

    def _quality(self, cohort: pl.DataFrame) -> pl.DataFrame:
        if self.judge:
            question = "Rate how clear, well structured and professional this paper's title and abstract are."
            return self._ask("Q", question, cohort.select("title", "abstract"))
        # Full marks for an abstract of 150 words or more, in sentences of up to 25.
        abstract = pl.col("abstract").fill_null("")
        words, sentences = (
            abstract.str.count_matches(r"\S+"),
            abstract.str.count_matches(r"[.!?](\s|$)").clip(1),
        )
        return cohort.select(
            Q=1 + 4 * (words / 150).clip(0, 1) * (25 * sentences / words.clip(1)).clip(0, 1)
        )

    def _collaboration(self, cohort: pl.DataFrame) -> pl.DataFrame:
        team = cohort.select("affiliations", team_size=pl.col("authors").list.len())
        if self.judge:
            return self._ask(
                "C", "Rate the breadth of this team: its size, institutions and countries.", team
            )
        # Half for up to five authors, half for up to three institutions.
        size, institutions = (
            pl.col("team_size").clip(1, 5),
            pl.col("affiliations").list.len().clip(1, 3),
        )
        return team.select(C=1 + (size - 1) / 2 + (institutions - 1))

    def _reputation(self, cohort: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
        known = records.select("authors", "citations").explode("authors").drop_nulls()
        known = known.group_by("authors").agg(pl.col("citations").sum(), papers=pl.len())
        seats = (
            cohort.select("authors").with_row_index("paper").explode("authors", empty_as_null=True)
        )
        seats = seats.join(
            known.with_columns(mark=_percentile_mark("citations")),
            on="authors",
            how="left",
            maintain_order="left",
        )
        seats = seats.with_columns(
            pl.col("citations", "papers").fill_null(0), pl.col("mark").fill_null(1)
        )
        seat, last = pl.int_range(pl.len()).over("paper"), pl.len().over("paper") - 1
        # With one or two authors there is no middle, and they all stand in for it.
        roles = {
            "A1": seat == 0,
            "A2": seat == last,
            "A3": ((seat > 0) & (seat < last)) | (last < 2),
        }
        marks = []
        for column, in_role in roles.items():
            by_paper = seats.filter(in_role).group_by("paper", maintain_order=True)
            if self.judge:
                question = f"Rate the scholarly reputation of a paper's {ROLES[column]}, given earlier papers and citations."
                facts = (
                    by_paper.agg("papers", "citations")
                    .drop("paper")
                    .with_columns(cohort["affiliations"])
                )
                marks.append(self._ask(column, question, facts))
            else:
                marks.append(
                    by_paper.agg(pl.col("mark").mean().round(9).alias(column)).drop("paper")
                )
        return pl.DataFrame([table.to_series() for table in marks])


def _hotness(cohort: pl.DataFrame, year_before: pl.DataFrame) -> pl.DataFrame:
    """The mean number of last year's papers on each of a paper's topics, standardised within its cohort."""
    counts = (
        year_before.select(topic=topics()).explode("topic").drop_nulls().group_by("topic").len()
    )
    own = cohort.select(topic=topics()).with_row_index("paper").explode("topic", empty_as_null=True)
    papers = pl.when(pl.col("topic").is_null()).then(1).otherwise(pl.col("len").fill_null(0))
    joined = own.join(counts, on="topic", how="left", maintain_order="left")
    means = joined.group_by("paper", maintain_order=True).agg(H=papers.mean())["H"].to_numpy()
    return pl.DataFrame({"H": (means - means.mean()) / max(means.std(), 1e-6)})
