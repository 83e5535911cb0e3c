import pytest
from polars.testing import assert_frame_equal

from citebench.data.corpus import Dropped
from citebench.testing.corpora import tangled, with_another_future
from tests.data.sources import corpus_of


def test_citations_are_dated_by_the_later_paper_and_the_rest_is_counted():
    corpus = corpus_of([2000, 2001, 2003], ["ba", "ba", "ac", "aa", "az", "za", "cb"])
    assert corpus.citations.rows() == [(1, 0, 2001), (0, 2, 2003), (2, 1, 2003)]
    assert corpus.dropped == Dropped(unknown_id=2, self_citation=1, duplicate=1)
    assert corpus.citation_counts(2002, 2003).tolist() == [0, 1, 1]


def test_a_venue_shows_from_its_year():
    corpus = corpus_of([2000, 2000, 2003], venue=["J", "K", None], venue_year=[2002, None, 2003])
    assert corpus.cut(2001).papers["venue"].to_list() == [None, "K"]
    assert corpus.cut(2001).papers["venue_year"].to_list() == [None, 2000]
    assert corpus.cut(2002).papers["venue"].to_list() == ["J", "K"]


def test_lifetime_totals_never_enter():
    corpus = corpus_of([2000, 2001], n_citation=[9, 9])
    assert "n_citation" not in corpus.papers.columns
    assert corpus.extras is None


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("year", [2001, 2007, 2010])
def test_a_cut_holds_no_trace_of_the_future(seed, year):
    corpus = tangled(seed)
    cut = corpus.cut(year)
    other = with_another_future(corpus, year, seed).cut(year)
    assert_frame_equal(cut.papers, other.papers)
    assert_frame_equal(cut.citations, other.citations)
    assert cut.dropped == other.dropped
    assert cut.fingerprint() == other.fingerprint()
    assert cut.fingerprint() == corpus.cut(2011).cut(year).fingerprint()
    with pytest.raises(ValueError, match="complete only to"):
        cut.cut(year + 1)
