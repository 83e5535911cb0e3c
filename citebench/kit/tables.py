"""A cut's links as sparse matrices."""

import numpy as np
import polars as pl
from scipy import sparse

from citebench.corpus import Corpus, Ints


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
    codes = pairs.select(pl.col("position").min().over("value").rank("dense") - 1).to_series().to_numpy()
    return incidence(pairs["row"].to_numpy(), codes, (len(corpus), int(codes.max()) + 1 if len(codes) else 0))
