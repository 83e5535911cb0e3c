import numpy as np
import pytest

import citebench
from citebench.kit import whole_counts


def test_counts_are_rounded_to_the_nearest():
    assert whole_counts(np.array([0.2, 0.6, 2.49, 17.0])) == pytest.approx([0, 1, 2, 17], abs=0.002)


def test_papers_keep_their_order():
    counts = np.sort(np.random.default_rng(0).uniform(-1, 9, 500))
    assert (np.diff(whole_counts(counts)) > 0).all()


@pytest.mark.parametrize("task", ["impact", "sequence", "cold-start"])
def test_a_run_rounds_any_models_predictions_and_is_another_run(small, task):
    plain, rounded = (
        citebench.run(task, "mean", small, whole_counts=choice, out=None)
        for choice in (False, True)
    )
    expected = plain.table()["prediction"].round().to_numpy()
    assert rounded.table()["prediction"].to_numpy() == pytest.approx(expected, abs=0.002)
    assert rounded.key != plain.key


def test_a_ranking_has_no_counts_to_round():
    with pytest.raises(citebench.CitebenchError, match="has no counts to round"):
        citebench.run("source-tracing", "constant", whole_counts=True)
