"""When in its year a paper appeared, where the ids tell: arXiv's, for one, are issued in order."""

import polars as pl

from citebench import Corpus, Floats

_FEWEST_CITATIONS = 200
_LEAST_AGREEMENT = 0.9


def seasons(corpus: Corpus) -> Floats | None:
    """From 0 to 1, by the last number in the id. None unless the cut's own citations bear that order out.

    Within a year, a paper can cite only earlier ones, so nearly all such citations must point backwards.
    """
    if corpus.counts is not None:  # counts from outside have no dates finer than the year
        return None
    number = pl.col("id").str.extract(r"(\d[\d.]*)\D*$").cast(pl.Float64, strict=False)
    places = (
        corpus.papers.select(((number.rank() - 0.5) / number.count()).over("year").fill_null(0.5))
        .to_series()
        .to_numpy()
    )
    citing, cited = (corpus.citations[end].to_numpy() for end in ("citing", "cited"))
    within = corpus.years[citing] == corpus.years[cited]
    backwards = places[citing[within]] > places[cited[within]]
    return (
        places
        if len(backwards) >= _FEWEST_CITATIONS and backwards.mean() >= _LEAST_AGREEMENT
        else None
    )
