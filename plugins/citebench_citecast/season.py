"""When in its year a paper appeared, where the ids tell: arXiv's, for one, are issued in order."""

import polars as pl

from citebench import Corpus, Floats

MID_YEAR = 0.5
_LAST_NUMBER = r"(\d[\d.]*)\D*$"
_FEWEST_CITATIONS = 200
_LEAST_AGREEMENT = 0.9


def seasons(corpus: Corpus) -> Floats | None:
    """Each paper's time of year from 0 to 1, by the last number in its id. Shape: (papers,).

    It is None unless the citations of the `corpus` bear that order out. A paper can cite only
    earlier ones, so nearly all citations within a year must point backwards.
    """
    if corpus.counts is not None:  # counts from outside have no dates finer than the year
        return None
    number = pl.col("id").str.extract(_LAST_NUMBER).cast(pl.Float64, strict=False)
    middle_rank = (number.rank() - 1 / 2) / number.count()
    times = corpus.papers.select(middle_rank.over("year").fill_null(MID_YEAR))["id"].to_numpy()
    citing, cited = (corpus.citations[end].to_numpy() for end in ("citing", "cited"))
    same_year = corpus.years[citing] == corpus.years[cited]
    backwards = times[citing[same_year]] > times[cited[same_year]]
    if len(backwards) < _FEWEST_CITATIONS or backwards.mean() < _LEAST_AGREEMENT:
        return None
    return times
