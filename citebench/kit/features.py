"""Plain features of a paper, computed from a cut alone."""

from collections.abc import Iterator

import numpy as np

from citebench.data.corpus import Corpus, Floats, Ints
from citebench.kit.tables import citation_matrix, membership, row_maxima, row_means

HISTORY_YEARS = 6
_SPANS = (2, 3, 5)
# In years: the time in which the weight of a citation falls to 1/e.
_CITATION_LIFETIME = 2
_OLDEST_NEW_AGE = 2
Features = Iterator[tuple[str, Floats | Ints]]


def paper_features(corpus: Corpus, rows: Ints) -> tuple[list[str], Floats]:
    """Describe the papers in some `rows` of a `corpus` by their history, neighbours and colleagues.

    Returns the names of the features, and their values in the shape (rows, features). NaN stands
    for unknown.
    """
    recent = np.log1p(corpus.citation_counts(corpus.last_full_year - 1))
    total = np.log1p(corpus.citation_counts())
    age = corpus.last_full_year - corpus.years
    # How far a paper is ahead of others of its age: comparable across cohorts and across cuts.
    standing = recent - (np.bincount(age, recent) / np.maximum(np.bincount(age), 1))[age]
    signals = {"recent": recent, "total": total, "standing": standing}
    parts = (
        _history(corpus, rows, age, standing),
        _neighbours(corpus, rows, signals | {"age": age.astype(np.float64)}),
        _colleagues(corpus, rows, "authors", signals),
        _colleagues(corpus, rows, "venue", signals),
    )
    columns = {name: values.astype(np.float32) for part in parts for name, values in part}
    return list(columns), np.column_stack(list(columns.values()))


def _history(corpus: Corpus, rows: Ints, age: Ints, standing: Floats) -> Features:
    year = corpus.last_full_year
    yield "age", age[rows]
    yield "standing", standing[rows]
    yield "citations", known_counts(corpus)[rows]
    counted_years = np.minimum(age, year - corpus.first_counted_year).clip(0) + 1
    yield "citations a year", (corpus.citation_counts() / counted_years)[rows]
    for back in range(HISTORY_YEARS):
        yield f"citations {back} years back", known_counts(corpus, year - back, year - back)[rows]
    for span in _SPANS:
        yield f"citations in {span} years", known_counts(corpus, year - span + 1)[rows]


def known_counts(corpus: Corpus, first: int | None = None, last: int | None = None) -> Floats:
    """The citations of each paper of a `corpus` from the year `first` through `last`.

    It is NaN where counts from outside do not cover all of those years. Shape: (papers,).
    """
    return np.where(corpus.is_counted(first, last), corpus.citation_counts(first, last), np.nan)


def _neighbours(corpus: Corpus, rows: Ints, signals: dict[str, Floats]) -> Features:
    cites = citation_matrix(corpus)
    references, citers = cites[rows], cites.T.tocsr()[rows]
    yield "references", np.diff(references.indptr)
    for name, links in (("references", references), ("citers", citers)):
        for signal, values in signals.items():
            yield f"mean {signal} of {name}", row_means(links, values[links.indices])
        yield f"top recent of {name}", row_maxima(links, signals["recent"][links.indices])
    weight = np.exp(-signals["age"] / _CITATION_LIFETIME)
    yield "fading citations", citers @ weight
    # Citers with short reference lists say more about each paper on them.
    list_lengths = np.maximum(np.diff(cites.indptr), 1)
    yield "fading share of reference lists", citers @ (weight / list_lengths)


def _colleagues(corpus: Corpus, rows: Ints, column: str, signals: dict[str, Floats]) -> Features:
    """The record of the other papers of a paper's authors, or of its venue."""
    members = membership(corpus, column)
    own = members[rows]
    paper = np.repeat(rows, np.diff(own.indptr))
    others = members.sum(axis=0)[own.indices] - 1
    is_new = (corpus.years >= corpus.last_full_year - _OLDEST_NEW_AGE).astype(np.float64)
    yield f"number of {column}", np.diff(own.indptr)
    yield f"most other papers of {column}", row_maxima(own, others)
    for signal, values in (signals | {"newness": is_new}).items():
        # One imagined paper with the value 0 shrinks the mean of a short record.
        record = ((values @ members)[own.indices] - values[paper]) / (others + 1)
        yield f"mean {signal} of {column}", row_means(own, record)
        yield f"top {signal} of {column}", row_maxima(own, record)
