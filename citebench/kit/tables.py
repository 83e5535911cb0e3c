"""A cut's links as sparse matrices, and the user's own tables."""

import numpy as np
import polars as pl
from scipy import sparse

from citebench.data.corpus import Corpus, Floats, Ints
from citebench.data.formats.table import read_table

__all__ = ["citation_matrix", "incidence", "membership", "read_table", "row_maxima", "row_means"]


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix with a 1 for each pair."""
    pairs = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return sparse.csr_array((np.ones(len(rows), np.float32), pairs), shape=shape)


def citation_matrix(corpus: Corpus) -> sparse.csr_array:
    """Citing papers by cited papers."""
    citing, cited = (corpus.citations[end].to_numpy() for end in ("citing", "cited"))
    return incidence(citing, cited, (len(corpus), len(corpus)))


def membership(corpus: Corpus, column: str, most: int | None = None) -> sparse.csr_array:
    """Papers by the distinct values of a column, such as `authors` or `venue`.

    Values are numbered in order of first appearance. Of a list longer than `most`, the first
    `most - 1` items and the last one are kept.
    """
    values = pl.col(column)
    is_list = corpus.papers.schema[column].is_nested()
    if most and is_list:
        shortened = pl.concat_list(values.list.head(most - 1), values.list.tail(1))
        values = pl.when(values.list.len() > most).then(shortened).otherwise(values)
    pairs = corpus.papers.select(value=values).with_row_index("row")
    pairs = (pairs.explode("value") if is_list else pairs).drop_nulls().with_row_index("position")
    codes = (
        pairs.select(pl.col("position").min().over("value").rank("dense") - 1)
        .to_series()
        .to_numpy()
    )
    return incidence(
        pairs["row"].to_numpy(), codes, (len(corpus), int(codes.max()) + 1 if len(codes) else 0)
    )


def row_means(links: sparse.csr_array, values: Floats) -> Floats:
    """Each row's mean of `values`, which has one for each stored entry. NaN for an empty row."""
    means: Floats = _reduce_rows(np.add, links, values) / np.maximum(np.diff(links.indptr), 1)
    return means


def row_maxima(links: sparse.csr_array, values: Floats) -> Floats:
    """The same, with the largest value."""
    return _reduce_rows(np.maximum, links, values)


def _reduce_rows(operation: np.ufunc, links: sparse.csr_array, values: Floats) -> Floats:
    filled = np.diff(links.indptr) > 0
    reduced = np.full(len(filled), np.nan)
    reduced[filled] = operation.reduceat(values, links.indptr[:-1][filled])
    return reduced
