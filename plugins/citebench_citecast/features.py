"""What is known of a paper and its neighbourhoods, relative to an average paper of the same age and time."""

from collections.abc import Collection, Iterator
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from citebench import Corpus, Floats, Ints
from citebench.kit.tables import citation_matrix, membership, row_maxima
from citebench_citecast.field import Standing
from citebench_citecast.likeness import promise
from citebench_citecast.season import seasons

Group = Literal["form", "graph", "authors", "venue", "season", "likeness"]
Columns = Iterator[NDArray[Any]]
_MOST_AUTHORS = 30
_LINKS_AT_ONCE = 10**6


class Features:
    """Of some rows of a cut. With `alone`, the newest papers know nothing of each other: there may be few as yet."""

    def __init__(
        self,
        corpus: Corpus,
        standing: Standing,
        rows: Ints,
        words: sparse.csr_matrix,
        *,
        alone: bool,
    ) -> None:
        self._corpus, self._standing, self._rows, self._words, self._alone = (
            corpus,
            standing,
            rows,
            words,
            alone,
        )
        self._age, self._cites = standing.field.age, citation_matrix(corpus)
        self._authors, self._venues = (
            membership(corpus, "authors", _MOST_AUTHORS),
            membership(corpus, "venue"),
        )
        self._references = np.diff(self._cites.indptr)
        self._citing, self._cited = (
            np.repeat(np.arange(len(corpus)), self._references),
            self._cites.indices,
        )
        self._counted = self._age >= alone
        self._messages = self._make_messages()

    def table(self, without: Collection[str]) -> Floats:
        groups = {
            "form": self._form,
            "graph": self._graph,
            "authors": self._of_authors,
            "venue": self._of_venue,
            "season": self._season,
            "likeness": self._likeness,
        }
        columns = [
            *self._history(),
            *(column for name, make in groups.items() if name not in without for column in make()),
        ]
        return np.nan_to_num(np.column_stack([column.astype(np.float32) for column in columns]))

    def _history(self) -> Columns:
        field, rows, age = self._standing.field, self._rows, self._age[self._rows]
        yield np.log1p(age)
        yield from (age == young for young in range(3))
        yield from np.log((field.counts[:5, rows] + 0.5) / (field.typical[:5, rows] + 0.5))
        for rate in (0.3, 0.6, 0.9):
            yield self._standing.ratio(rate, 0.3)[rows]
            yield np.log1p(self._standing.faded(rate)[0][rows])
        yield np.log(self._standing.typical[rows] + 0.1)

    def _form(self) -> Columns:
        """The lengths of its parts, and how new its references are."""
        lengths = (
            pl.col("title", "abstract").str.len_bytes().fill_null(0),
            pl.col("authors", "affiliations", "keywords").list.len(),
        )
        for column in (
            *self._corpus.papers.select(*lengths, pl.col("venue").is_not_null()),
            self._references,
        ):
            yield self._against_cohort(np.log1p(np.asarray(column, np.float64)))
        for years in (0, 1, 3):
            near = self._references_within(years)
            yield self._against_cohort(np.log1p(near))
            yield self._against_cohort(near / (self._references + 1))

    def _graph(self) -> Columns:
        rows, own, citing = self._rows, self._cites[self._rows], self._citing
        yield from _read(own @ self._messages)
        yield from _read(self._cites.T.tocsr()[rows] @ self._messages)
        yield row_maxima(own, self._standing.recent[own.indices])
        by_self, fading, this_year = (
            self._shares_an_author(),
            (0.6**self._age)[citing],
            (self._age == 0)[citing],
        )
        yield self._against_cohort(
            np.bincount(citing, by_self, len(self._age)) / (self._references + 1)
        )
        yield self._received(fading * by_self) / (self._received(fading) + 0.5)
        yield np.log1p(self._received(fading * ~by_self))
        # A short list of references says more about each paper on it.
        usual = self._references @ self._counted / max(self._counted.sum(), 1)
        yield np.log1p(self._received(fading * usual / self._references[citing]))
        # A paper late in its year cites more papers of that year, and a late citer says more about the next one.
        late = self._references_within(0) / (self._references + 2)
        yield self._received(late[citing] * this_year) / (self._received(this_year) + 1)

    def _of_authors(self) -> Columns:
        authors, own, standing = self._authors, self._authors[self._rows], self._standing
        yield from _read(self._others(authors))
        fading = (0.6**self._age * self._counted).astype(np.float32)
        yield self._against_cohort(
            np.log1p((authors @ (fading @ authors) - fading * np.diff(authors.indptr)).clip(0))
        )
        paper, weights = (
            np.repeat(self._rows, np.diff(own.indptr)),
            standing.evidence * 0.8**self._age,
        )
        record, size = (
            (values @ authors)[own.indices] - values[paper]
            for values in (weights * standing.lasting, weights)
        )
        yield row_maxima(own, record / (size.clip(0) + 1))
        yield np.log1p(row_maxima(own, size.clip(0)))

    def _of_venue(self) -> Columns:
        yield from _read(self._others(self._venues))

    def _season(self) -> Columns:
        """The last months count for more than the first, where they can be told apart."""
        places, rows = seasons(self._corpus), self._rows
        dates = -self._age - (0.5 if places is None else 1 - places)
        yield (dates + self._age)[rows]
        yield np.log(0.05 - dates[rows])
        for years in (0.2, 0.5, 1.0):
            weights = np.exp(dates / years)
            typical = self._standing.field.levels[0] * years * (1 - weights[rows])
            yield np.log((self._received(weights[self._citing]) + 0.3) / (typical + 0.3)) * (
                places is not None
            )
        gaps = (dates[self._citing] - dates[self._cited]).clip(0)
        for years in (0.2, 0.7):
            yield np.log1p(np.bincount(self._citing, np.exp(-gaps / years), len(dates))[rows])

    def _likeness(self) -> Columns:
        yield promise(self._standing, self._words, self._cites, self._authors, self._venues)[
            self._rows
        ]

    def _make_messages(self) -> Floats:
        """What a paper tells its neighbours; `_read` makes features of the sums."""
        standing, counted = self._standing, self._counted
        known, fading, new = standing.evidence, 0.5**self._age * counted, (self._age <= 1) & counted
        recent, lasting = (
            value - value @ known / max(known.sum(), 1e-9)
            for value in (standing.recent, standing.lasting)
        )
        sizes = [
            counted,
            known,
            known * fading,
            fading,
            new * counted.sum() / max(new.sum(), 1),
            standing.received,
            standing.typical,
        ]
        return np.column_stack(
            [
                column.astype(np.float32)
                for column in (*sizes, known * recent, known * lasting, known * fading * recent)
            ]
        )

    def _others(self, groups: sparse.csr_array) -> Floats:
        """The summed messages of the other papers of a paper's authors, or of its venue."""
        own = groups[self._rows]
        return (
            own @ (groups.T @ self._messages)
            - np.diff(own.indptr)[:, None] * self._messages[self._rows]
        )

    def _against_cohort(self, values: Floats) -> Floats:
        means = np.bincount(self._age, values, 2) / np.maximum(
            np.bincount(self._age, minlength=2), 1
        )
        return values[self._rows] - means[self._age[self._rows].clip(int(self._alone))]

    def _received(self, weights: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(self._cited, weights, len(self._age))[self._rows]

    def _references_within(self, years: int) -> NDArray[Any]:
        return np.bincount(
            self._citing, self._age[self._cited] - self._age[self._citing] <= years, len(self._age)
        )

    def _shares_an_author(self) -> NDArray[np.bool_]:
        parts = [
            slice(start, start + _LINKS_AT_ONCE)
            for start in range(0, len(self._citing), _LINKS_AT_ONCE)
        ]
        shared = (
            self._authors[self._citing[part]].multiply(self._authors[self._cited[part]])
            for part in parts
        )
        return np.concatenate([np.zeros(0, bool), *(np.diff(each.indptr) > 0 for each in shared)])


def _read(sums: Floats) -> Columns:
    """How many the neighbours are and how new, how well they do, and whether that is rising."""
    size, known, young, fading, new, received, typical = sums[:, :7].clip(0).T
    recent, lasting, young_recent = sums[:, 7:].T
    yield from (np.log1p(size), np.log1p(fading), np.log((new + 1) / (size + 1)))
    yield from (
        recent / (known + 0.5),
        young_recent / (young + 0.3),
        np.log((received + 1) / (typical + 1)),
    )
    yield (recent - lasting) / (known + 0.5)
