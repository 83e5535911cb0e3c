"""Tells which records of an import are copies of one paper."""

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from citebench.data.formats.vendors.spelling import folded
from citebench.data.formats.vendors.titles import SHORTEST_TITLE

# Out of 100. A book's chapters and a meeting's abstracts can share one DOI, so titles must agree.
_LEAST_LIKENESS = 80
_COMPARED_CHARACTERS = 200


def with_papers(records: pl.DataFrame) -> pl.DataFrame:
    """The `records`, each with its `paper`: the `row` of the best copy.

    Copies have one id, or one DOI and a like title, or come from different vendors and agree in
    title, year and first author.
    """
    rows = records.with_columns(folded(pl.col("title")))
    pairs = pl.concat([_with_first(rows, ["id"]), _same_doi(rows), _same_title(rows)])
    ends = (pairs["row"].to_numpy(), pairs["first"].to_numpy())
    graph = coo_array((np.ones(pairs.height), ends), shape=(rows.height, rows.height))
    _, groups = connected_components(graph, directed=False)
    # An article in press has no volume yet, and may have another year.
    merits = [pl.col(name).is_not_null() for name in ("year", "volume", "vendor")]
    ranked = rows.with_columns(group=groups).sort(*merits, "times_cited", "row")
    best = ranked.select("row", paper=pl.col("row").last().over("group")).sort("row")
    return records.with_columns(best["paper"])


def _with_first(rows: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    """Each `row` that has the values of an earlier one in these `columns`, and that `first`."""
    paired = rows.drop_nulls(columns).select("row", first=pl.col("row").first().over(columns))
    return paired.filter(pl.col("row") != pl.col("first"))


def _same_doi(rows: pl.DataFrame) -> pl.DataFrame:
    pairs = _with_first(rows, ["doi"])
    titles = rows["title"].str.head(_COMPARED_CHARACTERS)
    own, first = (titles.gather(pairs[end]) for end in ("row", "first"))
    likeness = process.cpdist(own.fill_null(""), first.fill_null(""), scorer=fuzz.partial_ratio)
    alike = pl.Series(likeness >= _LEAST_LIKENESS) | own.is_null() | first.is_null()
    # One title may be a translation of the other.
    same_page = _with_first(rows, ["doi", "surname", "page"])
    return pl.concat([pairs.filter(alike), same_page, _with_first(rows, ["doi", "title"])])


def _same_title(rows: pl.DataFrame) -> pl.DataFrame:
    """A vendor that lists a title twice has two papers, such as a talk and an article."""
    columns = ["title", "year", "surname"]
    titled = rows.filter(pl.col("title").str.len_chars() >= SHORTEST_TITLE)
    repeated = titled.filter(pl.struct(columns).is_duplicated())
    one_to_a_vendor = pl.col("id").n_unique() == pl.col("vendor").n_unique()
    one_doi = pl.col("doi").drop_nulls().n_unique() <= 1
    return _with_first(repeated.filter((one_to_a_vendor & one_doi).over(columns)), columns)
