import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import citebench
from citebench.tasks import Options
from citebench.tasks.tracing.task import SourceTracing


def map_of(model, data="demo", **options):
    return citebench.run("source-tracing", model, data, **options).metrics["total"]["map"]


@pytest.mark.parametrize("split", ["valid", "test"])
def test_a_model_sees_no_label_that_is_scored_and_no_later_paper(split):
    task = SourceTracing("demo", Options(split=split))
    labelled = task.training().labelled
    seen = {name for examples in labelled for name in examples.documents.papers["id"]}
    assert bool(task.training().valid) == (split == "test")
    assert not seen & set(task.truth()["id"])
    for query in (*labelled, *task.queries()):
        assert query.library.answers is None
        assert query.documents.answers is None
        assert query.library.papers["year"].max() == query.year


def test_map_is_the_mean_of_scikit_learns_average_precision(release):
    result = citebench.run("source-tracing", "mentions", release)
    papers = result.table().partition_by("id")
    each = [average_precision_score(paper["truth"], paper["prediction"]) for paper in papers]
    assert result.metrics["total"]["map"] == pytest.approx(np.mean(each))


@pytest.mark.slow
def test_the_models_on_demo():
    names = ("constant", "random", "mentions", "trees", "citetrace")
    scores = {name: map_of(name, split="valid") for name in names}
    assert scores["constant"] < scores["random"] < scores["mentions"]
    assert scores["mentions"] < min(scores["trees"], scores["citetrace"]) - 0.2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--task source-tracing --model rule --data vispub", "It is for: impact"),
        ("--task impact --model mean --data pst", "It is for: source-tracing"),
        ("--task source-tracing --model rule --horizon 3", "no use for --horizon"),
        ("--task source-tracing --model rule --data PST/paper-xml/d00001.xml", "citebench predict"),
    ],
)
def test_mistakes(cli, release, options, message):
    done = cli(f"run {options}")
    assert done.code == 2
    assert message in done.err


def test_the_baselines_on_pst(real_data):
    assert map_of("constant", "pst") == pytest.approx(0.0381, abs=5e-5)
    assert map_of("mentions", "pst") == pytest.approx(0.36, abs=0.01)
