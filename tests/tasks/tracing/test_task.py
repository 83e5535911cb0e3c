from pathlib import Path

import numpy as np
import polars as pl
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


def test_the_analytic_map_is_blind_to_the_other_entries():
    table = pl.DataFrame(
        {
            "id": ["a", "a", "a", "a", "b", "b"],
            "analytic": [False, True, True, True, False, True],
            "truth": [False, False, True, False, False, True],
            "prediction": [4, 3, 2, 1, 2, 1],
        }
    )
    scores = SourceTracing.score(table)["total"]
    assert scores["map"] == pytest.approx((1 / 3 + 1 / 2) / 2)
    assert scores["map_analytic"] == pytest.approx((1 / 2 + 1) / 2)


def test_knowing_the_analytic_entries_gains_only_in_the_official_map(release):
    for file in Path(release).glob("paper-xml/d*.xml"):
        # Each paper's first entry becomes a book.
        text = file.read_text(encoding="utf-8").replace("analytic>", "monogr>", 2)
        file.write_text(text, encoding="utf-8")
    table = citebench.run("source-tracing", "random", release).table()
    assert table["analytic"].to_list() == (table["slot"] > 0).to_list()
    masked = table.with_columns(pl.col("prediction") + pl.col("analytic"))
    plain, knowing = (SourceTracing.score(each)["total"] for each in (table, masked))
    assert knowing["map"] > plain["map"]
    assert knowing["map"] == pytest.approx(plain["map_analytic"])
    assert knowing["map_analytic"] == pytest.approx(plain["map_analytic"])


def test_scores_are_shortened_unless_they_would_tie_within_a_paper(release):
    scores = {"id": ["a", "a", "a", "a", "b"], "prediction": [0.731, 0.732, 0.516, 0.516, 0.733]}
    short = SourceTracing(release, Options()).shortened(pl.DataFrame(scores), digits=2)
    assert short["prediction"].to_list() == pytest.approx([0.731, 0.732, 0.52, 0.52, 0.73])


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
