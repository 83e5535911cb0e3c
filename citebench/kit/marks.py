"""The marks of BA-Cite's six agents (Lu et al., 2026).

Each judges a paper at its birth: by its own record, and by the corpus of the year before.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from citebench.data.corpus import Corpus
from citebench.kit.language import Judge
from citebench.kit.ranking import BEST_MARK, WORST_MARK, VenueRanking

Agent = Literal["author", "venue", "reproducibility", "collaboration", "hotness", "quality"]
AGENTS: tuple[Agent, ...] = get_args(Agent)
# Reproducibility, quality, collaboration, hotness, the authors in three roles, and the venue.
COLUMNS = ("R", "Q", "C", "H", "A1", "A2", "A3", "V")
_ROLES = {"A1": "first author", "A2": "last author", "A3": "middle authors"}
_MARKS = range(WORST_MARK, BEST_MARK + 1)
_SPAN = BEST_MARK - WORST_MARK
_NO_OR_YES = range(2)
_REPOSITORY = (
    r"(?i)github\.(com|io)|gitlab\.|bitbucket\.org|sourceforge\.net|zenodo\.|osf\.io|figshare\."
    r"|huggingface\.co"
    r"|(code|data|dataset|software|implementation)s?\b[^.]{0,60}\bavailable (at|from|on)\b"
)
# A venue's mean is drawn towards that of the corpus, as if by this many more papers.
_VENUE_SMOOTHING = 5
# Quality is full for an abstract of at least this many words, in sentences of at most this many.
_ABSTRACT_WORDS = 150
_SENTENCE_WORDS = 25
# Collaboration is full for this many authors and institutions, each of which give half.
_FULL_TEAM = 5
_FULL_INSTITUTIONS = 3
# Means are rounded, so that the order of a sum cannot decide a tie.
_TIE_DECIMALS = 9
_LEAST_DEVIATION = 1e-6


def topics() -> pl.Expr:
    """For the table of papers: each one's keywords or, without any, the terms of its title."""
    keywords = pl.col("keywords").list.eval(pl.element().str.to_lowercase())
    words = pl.col("title").fill_null("").str.to_lowercase().str.extract_all(r"\p{L}[\p{L}\d-]{3,}")
    terms = words.list.filter(~pl.element().is_in(sorted(ENGLISH_STOP_WORDS)))
    chosen = pl.when(keywords.list.len() > 0).then(keywords).otherwise(terms)
    return chosen.list.unique(maintain_order=True)


@dataclass(frozen=True)
class Agents:
    """The agents. Their marks are offline stand-ins, except where a language model gives one.

    Attributes
    ----------
    active
        Those that give marks. The others give zeros.
    ranking
        Marks the venues, in place of their citations.
    judge
        Is asked by all agents but `hotness`.
    """

    active: tuple[Agent, ...] = AGENTS
    ranking: VenueRanking | None = None
    judge: Judge | None = None

    def assess(self, cohort: pl.DataFrame, past: Corpus) -> pl.DataFrame:
        """The `COLUMNS` for one year's papers, the `cohort`, given the cut of the `past` year.

        Hotness is standardised within the cohort, and the other marks are scaled to at most 1.
        """
        records = past.papers.with_columns(citations=past.citation_counts())
        agents: dict[Agent, Callable[[], pl.DataFrame]] = {
            "reproducibility": lambda: self._reproducibility(cohort),
            "quality": lambda: self._quality(cohort) / BEST_MARK,
            "collaboration": lambda: self._collaboration(cohort) / BEST_MARK,
            "hotness": lambda: _hotness(cohort, records.filter(year=past.last_full_year)),
            "author": lambda: self._reputation(cohort, records) / BEST_MARK,
            "venue": lambda: pl.DataFrame({"V": self.prestige(cohort["venue"].to_list(), past)}),
        }
        columns = dict.fromkeys(COLUMNS, pl.zeros(cohort.height, eager=True))
        for name in self.active:
            columns |= agents[name]().to_dict()
        return pl.DataFrame(columns).cast(pl.Float32)

    def prestige(self, venues: list[str | None], past: Corpus) -> list[float]:
        """The mark of each of the `venues`, scaled to at most 1, given the cut of the `past` year.

        An unknown venue has the worst mark, as have all without the agent `venue`.
        """
        named = sorted(set(filter(None, venues)))
        marks = self._venue_marks(named, past) if "venue" in self.active else {}
        return [(marks.get(venue or "") or WORST_MARK) / BEST_MARK for venue in venues]

    def _venue_marks(self, venues: list[str], past: Corpus) -> dict[str, float | None]:
        ranked = {venue: self.ranking.mark(venue) for venue in venues} if self.ranking else {}
        marks = dict(ranked if self.ranking else _marks_by_citations(past))
        if self.judge:
            question = (
                "Rate the prestige of this publication venue. "
                "A ranking's mark, if given, runs from 1 to 5."
            )
            for venue in venues:
                facts = {"venue": venue, "mark in a ranking": ranked.get(venue)}
                marks[venue] = self.judge.mark(question, facts, _MARKS) or marks.get(venue)
        return marks

    def _asked(
        self, stand_ins: pl.DataFrame, question: str, facts: pl.DataFrame, marks: range = _MARKS
    ) -> pl.DataFrame:
        """A column of offline marks, in which the judge's answers replace those that it gives."""
        if not self.judge:
            return stand_ins
        column = stand_ins.to_series().cast(pl.Float64)
        return self.judge.mark_each(question, facts, marks).fill_null(column).to_frame(column.name)

    def _reproducibility(self, cohort: pl.DataFrame) -> pl.DataFrame:
        texts = cohort.select("title", "abstract")
        linked = texts.select(R=pl.any_horizontal(pl.all().fill_null("").str.contains(_REPOSITORY)))
        question = "Does this paper point to public code or data? 1 means yes and 0 no."
        return self._asked(linked, question, texts, _NO_OR_YES)

    def _quality(self, cohort: pl.DataFrame) -> pl.DataFrame:
        abstract = pl.col("abstract").fill_null("")
        words = abstract.str.count_matches(r"\S+")
        sentences = abstract.str.count_matches(r"[.!?](\s|$)").clip(1)
        fullness = (words / _ABSTRACT_WORDS).clip(0, 1)
        brevity = (_SENTENCE_WORDS * sentences / words.clip(1)).clip(0, 1)
        stand_ins = cohort.select(Q=WORST_MARK + _SPAN * fullness * brevity)
        question = (
            "Rate how clear, well structured and professional this paper's title and abstract are."
        )
        return self._asked(stand_ins, question, cohort.select("title", "abstract"))

    def _collaboration(self, cohort: pl.DataFrame) -> pl.DataFrame:
        team = cohort.select("affiliations", team_size=pl.col("authors").list.len())
        size = _share(pl.col("team_size"), _FULL_TEAM)
        breadth = _share(pl.col("affiliations").list.len(), _FULL_INSTITUTIONS)
        stand_ins = team.select(C=WORST_MARK + _SPAN * (size + breadth) / 2)
        question = "Rate the breadth of this team: its size, institutions and countries."
        return self._asked(stand_ins, question, team)

    def _reputation(self, cohort: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
        authorships = _authorships(cohort, records)
        place = pl.int_range(pl.len()).over("paper")
        last = pl.len().over("paper") - 1
        # With one or two authors there is no middle, and they all stand in for it.
        is_middle = ((place > 0) & (place < last)) | (last <= 1)
        marks = []
        for column, in_role in {"A1": place == 0, "A2": place == last, "A3": is_middle}.items():
            by_paper = authorships.filter(in_role).group_by("paper", maintain_order=True)
            mean = pl.col("mark").mean().round(_TIE_DECIMALS)
            table = by_paper.agg("papers", "citations", mean.alias(column))
            facts = table.select("papers", "citations", cohort["affiliations"])
            question = (
                f"Rate the scholarly reputation of a paper's {_ROLES[column]}, "
                "given earlier papers and citations."
            )
            marks.append(self._asked(table.select(column), question, facts).to_series())
        return pl.DataFrame(marks)


def marks_at_birth(corpus: Corpus, agents: Agents) -> pl.DataFrame:
    """For each paper of a `corpus`, the `COLUMNS` that the `agents` gave it in its own year."""
    cohorts = []
    for year in np.unique(corpus.years).tolist():
        cut = corpus.cut(year)
        cohorts.append(agents.assess(cut.papers.filter(year=year), cut.cut(year - 1)))
    return pl.concat(cohorts)


def _share(count: pl.Expr, full: int) -> pl.Expr:
    """From 0 for a count of one or none, to 1 for a full one."""
    return (count.clip(1, full) - 1) / (full - 1)


def _percentile_mark(column: str) -> pl.Expr:
    middle_rank = pl.col(column).round(_TIE_DECIMALS).rank() - 0.5
    return WORST_MARK + _SPAN * middle_rank / pl.len()


def _marks_by_citations(past: Corpus) -> dict[str, float | None]:
    """Each venue's mark: the percentile of the smoothed mean of its papers' log citations."""
    logs = past.papers.select("venue", logs=np.log1p(past.citation_counts())).drop_nulls()
    prior = _VENUE_SMOOTHING * float(logs["logs"].to_numpy().mean()) if logs.height else 0.0
    smoothed = (pl.col("logs").sum() + prior) / (pl.len() + _VENUE_SMOOTHING)
    return dict(
        logs.group_by("venue").agg(smoothed).select("venue", _percentile_mark("logs")).rows()
    )


def _authorships(cohort: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """A row for each author of each paper, with their earlier papers, citations and mark."""
    earlier = records.select("authors", "citations").explode("authors").drop_nulls()
    known = earlier.group_by("authors").agg(pl.col("citations").sum(), papers=pl.len())
    known = known.with_columns(mark=_percentile_mark("citations"))
    rows = cohort.select("authors").with_row_index("paper").explode("authors", empty_as_null=True)
    return rows.join(known, on="authors", how="left", maintain_order="left").with_columns(
        pl.col("citations", "papers").fill_null(0), pl.col("mark").fill_null(WORST_MARK)
    )


def _hotness(cohort: pl.DataFrame, year_before: pl.DataFrame) -> pl.DataFrame:
    """The mean number of last year's papers on each of a paper's topics, standardised."""
    earlier = year_before.select(topic=topics()).explode("topic").drop_nulls()
    counts = earlier.group_by("topic").len()
    own = cohort.select(topic=topics()).with_row_index("paper").explode("topic", empty_as_null=True)
    papers = pl.when(pl.col("topic").is_null()).then(1).otherwise(pl.col("len").fill_null(0))
    joined = own.join(counts, on="topic", how="left", maintain_order="left")
    means = joined.group_by("paper", maintain_order=True).agg(H=papers.mean())["H"].to_numpy()
    return pl.DataFrame({"H": (means - means.mean()) / max(means.std(), _LEAST_DEVIATION)})
