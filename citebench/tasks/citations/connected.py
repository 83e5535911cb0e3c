"""The connected dynamic graph of Holm et al. (2022)."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from citebench import build_corpus
from citebench.data.corpus import Corpus


def connected_graph(corpus: Corpus) -> Corpus:
    """The largest component of a `corpus`, with each paper dated by the year in which it joins.

    Of all the ways in which that component grew, the one that holds the most papers over time is
    taken. Its cut at any year is thus that year's connected graph.
    """
    size, years = len(corpus), np.unique(corpus.years)
    citing, cited, dates = (
        corpus.citations[name].to_numpy() for name in ("citing", "cited", "year")
    )
    components, held = [], np.zeros(size, np.int64)
    for year in years:
        known = dates <= year
        links = sparse.coo_array(
            (np.ones(known.sum(), np.int8), (citing[known], cited[known])), (size, size)
        )
        components.append(connected_components(links, directed=False)[1])
        held += np.bincount(components[-1])[components[-1]] * (corpus.years <= year)
    largest = components[-1] == np.bincount(components[-1]).argmax()
    probe = np.argmax(held * largest)
    joined = years[np.argmax([component == component[probe] for component in components], axis=0)]

    ids = corpus.papers["id"]
    papers = corpus.papers.with_columns(year=pl.Series(np.maximum(joined, corpus.years))).filter(
        largest
    )
    citations = pl.DataFrame({"citing": ids.gather(citing), "cited": ids.gather(cited)}).filter(
        largest[citing]
    )
    return build_corpus(
        papers, citations, last_full_year=corpus.last_full_year, simulated=corpus.simulated
    )
