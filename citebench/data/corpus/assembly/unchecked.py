"""What today's checks say of a corpus that release 0.1.0 imported without them."""

from collections import Counter

from citebench.data.corpus.assembly import full_year, plausibility
from citebench.data.corpus.corpus import Corpus
from citebench.errors import CitebenchError


def doubt_about(corpus: Corpus) -> str | None:
    """Why a stored `corpus` looks misread, as part of a sentence; None if it does not."""
    matched, unknown = corpus.citations.height, corpus.dropped.unknown_id
    if corpus.counts is None and plausibility.almost_none(matched, matched + unknown, len(corpus)):
        return f"only {matched:,} of its {matched + unknown:,} references name one of its papers"
    try:
        plausibility.check_direction(corpus.citations, corpus.years)
        if corpus.counts is not None:
            plausibility.check_yearly(corpus.counts, corpus.years)
    except CitebenchError as error:
        cause = str(error).partition(". ")[0]
        return cause[0].lower() + cause[1:]
    if _looks_unfinished(corpus):
        return f"its last full year, {corpus.last_full_year}, looks unfinished"
    return None


def _looks_unfinished(corpus: Corpus) -> bool:
    """A user may have named the very last year as full, so only an earlier one is doubted."""
    if corpus.last_full_year >= corpus.last_year:
        return False
    if corpus.counts is None:
        papers = full_year.by_year(corpus.papers)
        found = full_year.last_full_of_graph(papers, papers, full_year.by_year(corpus.citations))
    else:
        sums = corpus.counts.group_by("year").sum().select("year", "count")
        found = full_year.last_full_by_counts(Counter(dict(sums.rows())), corpus.last_year)
    return found < corpus.last_full_year
