"""What a new paper promises, going by the papers just before it that are like it."""

import mmh3
import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import lsqr

from citebench import Corpus, Floats
from citebench.kit.tables import incidence
from citebench.kit.text import paper_texts
from citebench_citecast.links import Links
from citebench_citecast.standing import Standing

_BUCKETS = 2**16
_WORD = r"[\p{L}\p{N}_]{2,}"
_TEXTS_AT_ONCE = 20_000
_YEARS = 10
_MOST_PAPERS = 200_000
# The weight of a year relative to the next: of papers, and of the citations that make their lead.
_PAPER_MEMORY = 0.75
_LEAD_MEMORY = 0.7
_AUTHOR_WEIGHT = 0.7
_RIDGE = 1.0
_ITERATIONS = 25
_SHORTEST_LENGTH = 1e-9


class WordCounter:
    """Counts the words of papers, once for all cuts of a corpus.

    Words are hashed, so the counts of a cut are the first rows of those of a later one.
    """

    def __init__(self) -> None:
        self._texts = pl.Series(dtype=pl.String)
        self._counts = sparse.csr_array((0, _BUCKETS), dtype=np.float32)

    def of(self, corpus: Corpus) -> sparse.csr_array:
        """1 + ln(count) of the words of each paper of the `corpus`, and maybe of later ones.

        Shape: (at least papers, buckets).
        """
        texts = paper_texts(corpus)
        shared = min(len(texts), len(self._texts))
        known = shared if texts[:shared].equals(self._texts[:shared]) else 0
        if known < len(texts):
            starts = range(known, len(texts), _TEXTS_AT_ONCE)
            added = [_hashed(texts.slice(start, _TEXTS_AT_ONCE)) for start in starts]
            self._counts = sparse.vstack([self._counts[:known], *added], "csr")
            self._texts = texts
        return self._counts


def promise(standing: Standing, links: Links, words: sparse.csr_array) -> Floats:
    """The lead that each of this year's papers promises, and 0 for all others. Shape: (papers,).

    It is a ridge regression of the `standing` of earlier papers on their `words`, and on the
    references, authors and venues in `links`.
    """
    age = standing.field.age
    promised = np.zeros(len(age))
    earlier = np.flatnonzero((age >= 1) & (age < _YEARS))[-_MOST_PAPERS:]
    new = np.flatnonzero(age == 0)
    weights = standing.evidence[earlier] * _PAPER_MEMORY ** age[earlier]
    if not (len(new) and weights.any()):
        return promised

    rows = np.r_[earlier, new]
    parts = [
        _unit(_by_rarity(words[rows], len(earlier))),
        _unit(links.references[rows]),
        _AUTHOR_WEIGHT * _unit(links.authors[rows]),
        links.venues[rows],
    ]
    design = sparse.hstack(parts, format="csr")
    coefficients = _ridge(design[: len(earlier)], standing.lead(_LEAD_MEMORY)[earlier], weights)

    of_earlier, of_new = np.split(design @ coefficients, [len(earlier)])
    latest_cohort = age[earlier] == age[earlier[-1]]
    promised[new] = of_new - of_earlier[latest_cohort].mean()
    return promised


def _hashed(texts: pl.Series) -> sparse.csr_array:
    """The buckets are those of scikit-learn's HashingVectorizer, which takes seconds to import."""
    words = texts.str.to_lowercase().str.extract_all(_WORD).to_frame("word").with_row_index("row")
    words = words.explode("word").drop_nulls()
    distinct = words["word"].unique()
    hashes = np.fromiter(map(mmh3.hash, distinct.to_list()), np.int64)
    buckets = words["word"].replace_strict(distinct, abs(hashes) % _BUCKETS, return_dtype=pl.Int32)
    counts = incidence(words["row"].to_numpy(), buckets.to_numpy(), (len(texts), _BUCKETS))
    counts.data = 1 + np.log(counts.data)
    return counts


def _by_rarity(words: sparse.csr_array, known: int) -> sparse.csr_array:
    """The `words` times their inverse document frequency in the first `known` rows."""
    papers_with_word = np.bincount(words.indices[: words.indptr[known]], minlength=_BUCKETS)
    rarity = 1 + np.log((1 + known) / (1 + papers_with_word))
    return _with_values(words, words.data * rarity[words.indices])


def _ridge(design: sparse.csr_array, values: Floats, weights: Floats) -> Floats:
    roots = np.sqrt(weights)
    centred = values - np.average(values, weights=weights)
    weighted = _scaled(design, roots)
    return lsqr(weighted, roots * centred, damp=_RIDGE, iter_lim=_ITERATIONS)[0]


def _unit(rows: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(_with_values(rows, rows.data**2).sum(axis=1))
    return _scaled(rows, 1 / np.maximum(lengths, _SHORTEST_LENGTH))


def _scaled(rows: sparse.csr_array, factors: Floats) -> sparse.csr_array:
    return _with_values(rows, rows.data * np.repeat(factors, np.diff(rows.indptr)))


def _with_values(rows: sparse.csr_array, values: Floats) -> sparse.csr_array:
    """Other stored `values` in the same places, which is much faster than a sparse product."""
    return sparse.csr_array((values, rows.indices, rows.indptr), rows.shape)
