import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import citebench
from citebench.data.datasets import demos
from citebench.kit.saving import Rule
from tests.data.formats.test_tei import PAPER

PREDICT = "predict --task source-tracing"


def read_json(path):
    return json.loads(Path(path).read_bytes())


@pytest.fixture
def mine(tmp_path):
    texts = {
        "a": PAPER.replace("Slow graphs", "=cmd()"),
        "b": "<TEI><text><body><p>Alone.</p></body></text></TEI>",
    }
    (tmp_path / "mine").mkdir()
    for name, text in texts.items():
        (tmp_path / f"mine/{name}.tei.xml").write_text(text, encoding="utf-8")
    return "mine"


def test_own_papers_are_ranked_with_their_sentences(cli, mine):
    done = cli(f"{PREDICT} --model mentions --data mine --output out.csv")
    table = pl.read_csv("out.csv")
    assert "empty ranking: 'b'" in done.out
    assert table["rank"].to_list() == [1, 2, 2, 4]
    assert table["slot"].to_list() == [0, 2, 3, 1]
    assert table["mentions"].to_list() == [2, 1, 1, 0]
    assert table["title"][0] == "'=cmd()"
    assert table["sentences"][2] == "Two [4]"


@pytest.mark.parametrize("output", ["out.csv", "out.json", "out.parquet"])
def test_an_earlier_ranking_is_recognised_by_its_content(mine, output):
    for _ in range(2):
        citebench.predict("source-tracing", "mentions", mine, output=output, report="out.html")
        shutil.rmtree("cache/outputs")


@pytest.mark.slow
def test_a_saved_model_ranks_the_same(cli, release, mine):
    cli(f"{PREDICT} --data mine --train PST --output 1.json --save model.zip")
    cli("predict --load model.zip --data mine --output 2.json")
    first = read_json("1.json")
    assert {paper: len(rows) for paper, rows in first.items()} == {"a": 4, "b": 0}
    assert read_json("2.json") == first


def test_a_saved_model_is_not_asked_about_what_it_may_have_learned(cli, release, mine):
    cli(f"{PREDICT} --model mentions --data mine --train PST --save model.zip")
    done = cli("predict --load model.zip --data PST --split test")
    assert "may have learned from the test" in done.err


def test_a_saved_model_is_given_no_other_library(release, mine, add_model):
    class Reader(Rule):
        def predict(self, query):
            return query.answer(len(query.library))

    add_model(Reader, "source-tracing")
    in_memory = citebench.open_dataset(release, holds="documents")
    first = citebench.predict("source-tracing", "probe", mine, train=in_memory, save="m.zip")
    with pytest.raises(citebench.CitebenchError, match="Give them as `train`"):
        citebench.predict(data=mine, load="m.zip")
    assert citebench.predict(data=mine, load="m.zip", train=in_memory).table.equals(first.table)


@pytest.mark.parametrize("output", ["scores.csv", "submission.json"])
def test_an_output_scores_like_the_run(release, output):
    result = citebench.run("source-tracing", "mentions", release)
    citebench.predict("source-tracing", "mentions", release, split="test", output=output)
    assert citebench.score("source-tracing", output, release).metrics == result.metrics


def test_a_submission_has_a_score_from_0_to_1_for_each_slot(cli, release):
    cli(f"{PREDICT} --model mentions --data PST --split kdd-valid --output s.json")
    submission = read_json("s.json")
    files, _ = demos.tei_files(32, 0)
    assert list(submission) == list(files)[24:]
    for name, scores in submission.items():
        slots = range(files[name].count("xml:id"))
        counts = np.array([files[name].count(f'"#b{slot}"') for slot in slots])
        assert scores == pytest.approx((counts - counts.min()) / np.ptp(counts))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--data PST", "Choose its papers with --split"),
        ("--data PST --split kdd-test", "no paper in the split kdd-test"),
        ("--data PST --split test --train PST", "--train has no use with --split"),
        ("--data PST --output PST/paper_source_trace_train_ans.json", "is an input"),
        ("--data mine --train PST --report PST/paper-xml/d00001.xml", "is an input"),
    ],
)
def test_mistakes(cli, release, mine, options, message):
    done = cli(f"{PREDICT} --model rule --overwrite {options}")
    assert done.code == 2
    assert message in done.err


@pytest.mark.parametrize("split", ["valid", "test"])
def test_a_submission_has_the_slots_of_the_official_example(real_data, mirror, split):
    citebench.predict("source-tracing", "constant", "pst", split=f"kdd-{split}", output="s.json")
    ours, example = map(read_json, ("s.json", mirror / f"pst/submission_example_{split}.json"))
    assert {name: len(scores) for name, scores in ours.items()} == {
        name: len(scores) for name, scores in example.items()
    }
