import numpy as np
import pytest

import citebench
from citebench import CitebenchError


def test_it_is_seeded():
    first, again, other = (citebench.simulate(200, seed=seed) for seed in (5, 5, 6))
    assert first.fingerprint() == again.fingerprint()
    assert first.fingerprint() != other.fingerprint()


def test_a_tenth_of_the_papers_gets_a_third_of_the_citations():
    counts = np.sort(citebench.simulate(3000, seed=5).citation_counts())
    assert counts[-300:].sum() > 0.3 * counts.sum()


def test_papers_cite_earlier_years(small):
    citing, cited = (small.years[small.citations[end]] for end in ("citing", "cited"))
    assert (citing > cited).all()


def test_it_says_that_it_is_simulated(small):
    assert small.simulated


def test_numpy_integers_work():
    corpus = citebench.simulate(np.int64(100), years=np.int32(5), last_year=np.int64(2010))
    assert len(corpus) == 100
    assert type(corpus.last_full_year) is int


@pytest.mark.parametrize("arguments", [{"papers": "many"}, {"papers": 0}, {"years": 1}])
def test_a_wrong_argument_is_named(arguments):
    with pytest.raises(CitebenchError, match=f"`{next(iter(arguments))}`"):
        citebench.simulate(**arguments)
