"""What is known of a paper and its neighbourhoods, relative to an average paper of its age."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citebench import Floats, Ints
from citebench.kit.tables import row_maxima
from citebench_citecast.likeness import WordCounter, promise
from citebench_citecast.links import Links
from citebench_citecast.neighbourhoods import Neighbourhoods
from citebench_citecast.season import MID_YEAR, seasons
from citebench_citecast.standing import PRIOR, Standing, log_ratio

Group = Literal["form", "graph", "authors", "venue", "season", "likeness", "counts"]
Columns = Iterator[NDArray[Any]]

_FLAGGED_AGES = (0, 1, 2)
_SINGLE_YEARS = 5
_PLAIN_YEARS = 3
_REFERENCE_AGES = (0, 1, 3)
# Memories are the weight of a year relative to the next.
_LEAD_MEMORIES = (0.3, 0.6, 0.9)
_ACTIVITY_MEMORY = 0.6
_RECORD_MEMORY = 0.8
# Priors are imagined citations or references, which steady the ratios of small counts.
_WEAK_PRIOR = 0.3
_TYPICAL_PRIOR = 0.1
_COHORT_PRIOR = 0.05
_REFERENCES_PRIOR = 2
# In years: the time in which the weight of a citation, or of a reference, falls to 1/e.
_CITATION_LIFETIMES = (0.2, 0.5, 1.0)
_REFERENCE_LIFETIMES = (0.2, 0.7)
_LEAST_AGE = 0.05


class Features:
    """The features of some papers of a cut.

    Parameters
    ----------
    standing
        That of all papers of the cut.
    rows
        The papers to describe.
    words
        Counts the words of the papers.
    hide_newest
        Whether the papers of the last year know nothing of each other. There may be few as yet.
    """

    def __init__(
        self, standing: Standing, rows: Ints, words: WordCounter, *, hide_newest: bool
    ) -> None:
        self._corpus = standing.field.corpus
        self._standing = standing
        self._rows = rows
        self._words = words
        self._hides_newest = hide_newest
        self._age = standing.field.age
        self._links = Links(self._corpus)
        # The age of the youngest papers that others know. Last year may have had none.
        self._youngest = 0
        if hide_newest:
            earlier = self._age[self._age > 0]
            self._youngest = int(earlier.min()) if len(earlier) else 1
        self._counted = self._age >= self._youngest
        self._neighbourhoods = Neighbourhoods(standing, self._youngest)

    @cached_property
    def _times(self) -> Floats | None:
        """Each paper's time of year. Papers that know nothing of each other have no order."""
        return None if self._hides_newest else seasons(self._corpus)

    def table(self, without: Collection[str]) -> Floats:
        """A paper's history, and each group that is not in `without`. Shape: (rows, features)."""
        groups = {
            "form": self._form,
            "graph": self._graph,
            "authors": self._authors,
            "venue": self._venue,
            "season": self._season,
            "likeness": self._likeness,
            # A saved model may know only the first columns, so new ones go last.
            "counts": self._counts,
        }
        columns = list(self._history())
        for name, make_columns in groups.items():
            if name not in without:
                columns.extend(make_columns())
        return np.nan_to_num(np.column_stack([column.astype(np.float32) for column in columns]))

    def _history(self) -> Columns:
        """Its age, and its citations in single years and over shorter and longer times."""
        standing, rows = self._standing, self._rows
        age = self._age[rows]
        yield np.log1p(age)
        yield from (age == young for young in _FLAGGED_AGES)
        counts = standing.field.counts[:_SINGLE_YEARS, rows]
        yield from log_ratio(counts, standing.field.typical[:_SINGLE_YEARS, rows], PRIOR)
        for memory in _LEAD_MEMORIES:
            received, typical = standing.faded(memory)
            yield log_ratio(received[rows], typical[rows], _WEAK_PRIOR)
            yield np.log1p(received[rows])
        yield np.log(standing.typical[rows] + _TYPICAL_PRIOR)

    def _form(self) -> Columns:
        """The lengths of its parts, and how new its references are."""
        references = self._links.reference_counts
        lengths = self._corpus.papers.select(
            pl.col("title", "abstract").str.len_bytes().fill_null(0),
            pl.col("authors", "affiliations", "keywords").list.len(),
            pl.col("venue").is_not_null(),
        )
        for length in (*lengths, references):
            yield self._against_cohort(np.log1p(np.asarray(length, np.float64)))
        for years in _REFERENCE_AGES:
            recent = self._references_within(years)
            yield self._against_cohort(np.log1p(recent))
            yield self._against_cohort(recent / (references + 1))

    def _graph(self) -> Columns:
        """How its references and citers are doing, and what kind of citations it gets."""
        links = self._links
        references = links.references[self._rows]
        yield from self._neighbourhoods.of_links(references)
        yield from self._neighbourhoods.of_links(links.references.T.tocsr()[self._rows])
        yield row_maxima(references, self._standing.recent[references.indices])

        by_self = links.self_citations()
        fading = (_ACTIVITY_MEMORY**self._age)[links.citing]
        yield self._against_cohort(links.given(by_self) / (links.reference_counts + 1))
        yield self._received(fading * by_self) / (self._received(fading) + PRIOR)
        yield np.log1p(self._received(fading * ~by_self))

        # A short list of references says more about each paper on it.
        usual_length = links.reference_counts @ self._counted / max(self._counted.sum(), 1)
        yield np.log1p(self._received(fading * usual_length / links.reference_counts[links.citing]))

        # A paper late in its year cites more papers of that year, and a late citer says more about
        # the next one.
        lateness = self._references_within(0) / (links.reference_counts + _REFERENCES_PRIOR)
        this_year = (self._age == 0)[links.citing]
        yield self._received(lateness[links.citing] * this_year) / (self._received(this_year) + 1)

    def _authors(self) -> Columns:
        """How its authors' other papers are doing, how active they are, and the best of them."""
        authors = self._links.authors
        yield from self._neighbourhoods.of_colleagues(authors, self._rows)

        fading = (_ACTIVITY_MEMORY**self._age * self._counted).astype(np.float32)
        activity = authors @ (fading @ authors) - fading * np.diff(authors.indptr)
        yield self._against_cohort(np.log1p(activity.clip(0)))

        own = authors[self._rows]
        paper = np.repeat(self._rows, np.diff(own.indptr))

        def over_other_papers(values: Floats) -> Floats:
            return (values @ authors)[own.indices] - values[paper]

        weights = self._standing.evidence * _RECORD_MEMORY**self._age
        evidence = over_other_papers(weights).clip(0)
        yield row_maxima(own, over_other_papers(weights * self._standing.lasting) / (evidence + 1))
        yield np.log1p(row_maxima(own, evidence))

    def _venue(self) -> Columns:
        return self._neighbourhoods.of_colleagues(self._links.venues, self._rows)

    def _season(self) -> Columns:
        """The last months count for more than the first, where they can be told apart."""
        links, rows = self._links, self._rows
        times = self._times if self._corpus.counts is None else None
        # In years before the end of the cut, so below 0.
        dates = -self._age - (1 - (MID_YEAR if times is None else times))
        yield (dates + self._age)[rows]
        yield np.log(_LEAST_AGE - dates[rows])
        for lifetime in _CITATION_LIFETIMES:
            weights = np.exp(dates / lifetime)
            typical = self._standing.field.levels[0] * lifetime * (1 - weights[rows])
            lead = log_ratio(self._received(weights[links.citing]), typical, _WEAK_PRIOR)
            yield np.zeros(len(rows)) if times is None else lead
        gaps = (dates[links.citing] - dates[links.cited]).clip(0)
        for lifetime in _REFERENCE_LIFETIMES:
            yield np.log1p(links.given(np.exp(-gaps / lifetime))[rows])

    def _likeness(self) -> Columns:
        yield promise(self._standing, self._links, self._words.of(self._corpus))[self._rows]

    def _counts(self) -> Columns:
        """Its plain counts, how its whole cohort is doing, and how much of a year it has had."""
        standing, rows = self._standing, self._rows
        age, counts = self._age[rows], standing.field.counts[:, rows]
        yield from np.log1p(counts[:_PLAIN_YEARS])
        so_far = np.log1p(self._corpus.citation_counts())
        yield so_far[rows]
        yield self._against_cohort(so_far)

        was_cited, years = counts > 0, np.minimum(age + 1, len(counts))
        yield ~was_cited[0]
        yield was_cited.sum(axis=0) / years
        yield np.log1p(np.where(was_cited.any(axis=0), was_cited.argmax(axis=0), years))

        momentum = standing.lead(min(_LEAD_MEMORIES)) - standing.lead(max(_LEAD_MEMORIES))
        yield log_ratio(self._of_cohort(standing.received), standing.typical[rows], _COHORT_PRIOR)
        yield self._of_cohort(standing.recent)
        yield self._of_cohort(momentum)

        season = np.zeros(len(rows)) if self._times is None else self._times[rows] - MID_YEAR
        yield from (season, season * (age == 0), season * (age == 1))

    def _against_cohort(self, values: Floats) -> Floats:
        """The `values` of the rows, less the mean of their year, or of the latest known year."""
        return values[self._rows] - self._of_cohort(values)

    def _of_cohort(self, values: Floats) -> Floats:
        ages = self._youngest + 1
        papers = np.bincount(self._age, minlength=ages)
        means = np.bincount(self._age, values, ages) / np.maximum(papers, 1)
        return means[self._age[self._rows].clip(self._youngest)]

    def _received(self, weights: NDArray[Any]) -> NDArray[Any]:
        return self._links.received(weights)[self._rows]

    def _references_within(self, years: int) -> NDArray[Any]:
        links = self._links
        return links.given(self._age[links.cited] - self._age[links.citing] <= years)
