"""What ties the papers of a cut together: citations, authors and venues."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from citebench import Corpus
from citebench.kit.tables import citation_matrix, membership

_MOST_AUTHORS = 30
_CITATIONS_AT_ONCE = 10**6


class Links:
    """The links of a `corpus`, as sparse matrices with a row for each paper.

    Attributes
    ----------
    references, authors, venues
        A 1 for each of its references, of its authors, and for its venue.
    reference_counts
        How many references each paper has. Shape: (papers,).
    citing, cited
        The rows of the two ends of each citation. Shape: (citations,).
    """

    def __init__(self, corpus: Corpus) -> None:
        self.references = citation_matrix(corpus)
        self.authors = membership(corpus, "authors", _MOST_AUTHORS)
        self.venues = membership(corpus, "venue")
        self.reference_counts = np.diff(self.references.indptr)
        self.citing = np.repeat(np.arange(len(corpus)), self.reference_counts)
        self.cited = self.references.indices

    def given(self, weights: NDArray[Any]) -> NDArray[Any]:
        """For each paper, the sum of the `weights` of the citations that it makes."""
        return np.bincount(self.citing, weights, len(self.reference_counts))

    def received(self, weights: NDArray[Any]) -> NDArray[Any]:
        """For each paper, the sum of the `weights` of the citations to it."""
        return np.bincount(self.cited, weights, len(self.reference_counts))

    def self_citations(self) -> NDArray[np.bool_]:
        """For each citation, whether its two papers share an author."""
        shares_an_author = np.zeros(len(self.citing), bool)
        for start in range(0, len(self.citing), _CITATIONS_AT_ONCE):
            chunk = slice(start, start + _CITATIONS_AT_ONCE)
            shared = self.authors[self.citing[chunk]].multiply(self.authors[self.cited[chunk]])
            shares_an_author[chunk] = np.diff(shared.indptr) > 0
        return shares_an_author
