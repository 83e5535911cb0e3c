"""A year's node features and normalised adjacency, from that year's cut alone."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from citebench import Corpus, Floats
from citebench.kit.graph.edges import Edges
from citebench.kit.tables import citation_matrix, membership, row_maxima, row_means
from citebench_gcn_lstm.settings import FeatureSet

# The abstract's width is that of the text vectors.
WIDTHS = {"author": 2, "venue": 1, "history": 3}
# Means are rounded, so that the order of a sum cannot decide a tie.
_TIE_DECIMALS = 6


class Year:
    """`X_t` and `Â_t` of one `cut`, with the `text` vectors and the other feature `sets`."""

    def __init__(self, cut: Corpus, text: Floats, sets: tuple[FeatureSet, ...]) -> None:
        makers = {"author": _author_ranks, "venue": _venue_rank, "history": _history}
        columns = [column for name, make in makers.items() if name in sets for column in make(cut)]
        table = np.column_stack([text[: len(cut)], *columns])
        self.features = np.nan_to_num(table.astype(np.float32))
        self._cites = citation_matrix(cut)

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def _normalised(self) -> sparse.csr_array:
        links = self._cites + self._cites.T + sparse.eye_array(len(self))
        linked = links.astype(bool).astype(np.float32)
        scale = sparse.diags_array(linked.sum(axis=1) ** -0.5)
        return sparse.csr_array(scale @ linked @ scale, dtype=np.float32)

    @cached_property
    def adjacency(self) -> Edges:
        """`Â_t`, with its weights as values."""
        return replace(Edges.from_matrix(self._normalised), values=self._normalised.data[:, None])

    @cached_property
    def propagated(self) -> Floats:
        """`Â_t X_t`. It has no weights, so it is computed once."""
        propagated: Floats = self._normalised @ self.features
        return propagated


def _ranks(values: Floats) -> Floats:
    """From 0 for the lowest to 1 for the highest; ties share a rank."""
    ranks = pl.Series(values).round(_TIE_DECIMALS).rank().to_numpy()
    return (ranks - 1) / max(1, len(values) - 1)


def _author_ranks(cut: Corpus) -> list[Floats]:
    authors = membership(cut, "authors")
    ranks = _ranks(cut.citation_counts() @ authors)[authors.indices]
    return [row_maxima(authors, ranks), row_means(authors, ranks)]


def _venue_rank(cut: Corpus) -> list[Floats]:
    venues = membership(cut, "venue")
    return [venues @ _ranks(cut.citation_counts() @ venues / venues.sum(axis=0))]


def _history(cut: Corpus) -> list[Floats]:
    year = cut.last_full_year
    return [
        np.log1p(counts)
        for counts in (cut.citation_counts(), cut.citation_counts(year), year - cut.years)
    ]
