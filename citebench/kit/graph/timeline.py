"""The heterogeneous graph of a corpus, as it stood in each year."""

from dataclasses import replace

import numpy as np
from numba import njit

from citebench.data.corpus import Corpus, Floats, Ints
from citebench.kit.graph.edges import Edges
from citebench.kit.tables import citation_matrix, membership

PAPER = "paper"
METADATA = ("author", "venue", "year")
KINDS = (PAPER, *METADATA)
# A relation is (what the senders are to the receivers, kind of receiver).
Relation = tuple[str, str]
REFERENCES: Relation = ("references", PAPER)
CITERS: Relation = ("citers", PAPER)

# A consortium's thousands of authors would join every subgraph that holds its paper.
MAX_AUTHORS = 64
_COLUMNS = {"author": "authors", "venue": "venue", "year": "year"}
_MAX_TABLE_NUMBERS = 20_000_000


def sender_kind(relation: Relation) -> str:
    """The kind of node that sends along a relation."""
    return PAPER if relation in (REFERENCES, CITERS) else relation[0]


class YearGraph:
    """Papers, authors, venues and years as of one year, with eight relations among them.

    Every list of papers is ordered newest first, then most cited first, so a cap keeps a prefix.
    A citation's `values` are its two co-citation strengths: column 0 for the message to the citing
    paper (shared citers), column 1 for the message to the cited one (references not shared).
    """

    def __init__(self, cut: Corpus, text: Floats) -> None:
        self.year, self.years, self.counts = cut.last_full_year, cut.years, cut.citation_counts()
        self.new_counts = cut.citation_counts(self.year)
        self._text = text[: len(cut)]
        self._tables: dict[str, Floats] = {PAPER: self._text}
        priority = np.lexsort((-self.counts, -self.years))
        cites = Edges.from_matrix(citation_matrix(cut))
        in_degrees = np.bincount(cites.src, minlength=len(cut))
        citers = replace(cites, values=_strengths(cites.ptr, cites.src, in_degrees)).reverse(
            priority
        )
        self.edges = {CITERS: citers, REFERENCES: citers.reverse(priority)}
        for kind, column in _COLUMNS.items():
            members = Edges.from_matrix(membership(cut, column, MAX_AUTHORS))
            self.edges[kind, PAPER], self.edges[PAPER, kind] = members, members.reverse(priority)

    def __len__(self) -> int:
        return len(self.years)

    def vectors(self, kind: str, nodes: Ints) -> Floats:
        """A paper's text vector; for an author, venue or year, the mean over its papers."""
        if kind not in self._tables:
            papers = self.edges[PAPER, kind]
            if papers.receivers * self._text.shape[1] > _MAX_TABLE_NUMBERS:
                return papers.take(nodes).means(self._text)
            self._tables[kind] = papers.means(self._text)
        return self._tables[kind].take(nodes, axis=0)

    def year_vector(self) -> Floats:
        """The vector of this graph's own year, as one row; zero if the year has no paper."""
        newest = self.vectors("year", self.edges["year", PAPER].src[-1:])
        return newest if self.years[-1] == self.year else np.zeros_like(newest)


class Timeline:
    """The graphs of a cut's years, each built from its own year's cut when first needed."""

    def __init__(self, corpus: Corpus, text: Floats) -> None:
        self._corpus, self._text = corpus, text
        self._graphs: dict[int, YearGraph] = {}

    def window(self, year: int, length: int) -> list[YearGraph | None]:
        """The graphs of the `length` years that end with `year`; None before the first paper."""
        first = self._corpus.years[0]
        return [
            self.graph(past) if past >= first else None
            for past in range(year - length + 1, year + 1)
        ]

    def graph(self, year: int) -> YearGraph:
        if year not in self._graphs:
            self._graphs[year] = YearGraph(self._corpus.cut(year), self._text)
        return self._graphs[year]


@njit(cache=True, nogil=True)
def _strengths(ptr: Ints, cited: Ints, citer_counts: Ints) -> Floats:
    # Where a cites b and both cite c, (a, b) share a reference and (b, c) share a citer. So one pass
    # over reference lists counts both, and never walks the long citer list of a hub.
    strengths = np.zeros((len(cited), 2), np.float32)
    cited_by = np.full(len(ptr) - 1, -1, np.int32)
    for a in range(len(ptr) - 1):
        for ab in range(ptr[a], ptr[a + 1]):
            cited_by[cited[ab]] = a
        for ab in range(ptr[a], ptr[a + 1]):
            b, shared = cited[ab], 0
            for bc in range(ptr[b], ptr[b + 1]):
                if cited_by[cited[bc]] == a:
                    shared += 1
                    strengths[bc, 0] += 1
            strengths[ab, 1] = 1 - shared / max(1, ptr[b + 1] - ptr[b])
    for a in range(len(ptr) - 1):
        for ab in range(ptr[a], ptr[a + 1]):
            strengths[ab, 0] /= max(1, citer_counts[a])
    return strengths
