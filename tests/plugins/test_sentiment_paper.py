"""The bundled models, against reference values and the paper."""

import numpy as np
import pytest

import citebench
from citebench_sentiment.edr import dissipation_rates


def test_the_estimators_give_the_reference_values():
    rates = dissipation_rates(
        [np.array([0, 1, 0.5, 0, 1, 1, 0.25, 0]), np.array([0, 1, 0.5, 0, 1, 1, 0.25])]
    )
    assert rates[0] == pytest.approx(
        [0.0859403, 0.224664, 0.0462538, -0.0946118, 0.159003, 0.0550552, -0.0348957], rel=1e-5
    )
    assert rates[1] == pytest.approx(
        [0.0921328, 0.225013, 0.0244203, -4.62336e-06, 0.111794, 0.0389815, -0.058193], rel=1e-5
    )


def test_the_estimators_on_athar_context(real_data):
    sentiments = citebench.open_dataset("athar-context").corpus
    sequences = dict(sentiments.global_sequences().select("id", "sequence").rows())
    rates = dissipation_rates([np.array(sequences[name]) for name in ("J93-1007", "W06-1615")])
    assert rates[0] == pytest.approx(
        [0.014666, 0.131903, 0.0114269, 0.000426995, 0.0985057, 0.0111409, -2.25127e-06], rel=1e-5
    )
    assert rates[1] == pytest.approx(
        [0.0308774, 0.0194907, 0.0211685, 0.0146278, 0.032389, 0.018542, -0.00214107], rel=1e-5
    )


def test_g_values_gives_the_papers_clusters(real_data):
    result = citebench.run("sentiment", "g-values", "athar-context")
    assert result["total"]["clusters"] == 2
    assert round(result["total"]["silhouette"], 3) == 0.548
    blamed = " ".join(result.table().filter(prediction=1)["id"])
    assert blamed == "A92-1018 J90-1003 J93-1007 N03-1003 N04-1035 P02-1053 P05-1045 P90-1034"
