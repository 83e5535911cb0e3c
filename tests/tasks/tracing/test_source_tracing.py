import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

import citebench
from citebench.data.datasets import demos
from citebench.tasks import Options
from citebench.tasks.tracing.labelled import LabelledDocuments
from citebench.tasks.tracing.task import SourceTracing
from tests.data.formats.test_tei import PAPER


@pytest.fixture
def release(tmp_path):
    """Laid out like the official archive: 24 labelled papers, and 8 for the contest."""
    files, answers = demos.tei_files(32, 0)
    (tmp_path / "PST/paper-xml").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / f"PST/paper-xml/{name}.xml").write_text(text)
    (tmp_path / "PST/paper-xml/listed-nowhere.xml").write_text("not even XML")
    papers = [
        {
            "_id": name,
            "year": year,
            "notes": float("nan"),
            "refs_trace": [{"title": title.upper() + "!"} for title in sources],
        }
        for name, _, year, sources in answers.iter_rows()
    ]
    papers[23]["year"] = float("nan")
    (tmp_path / "PST/paper_source_trace_train_ans.json").write_text(json.dumps(papers[:24]))
    (tmp_path / "PST/paper_source_trace_valid_wo_ans.json").write_text(
        json.dumps([{"_id": paper["_id"]} for paper in papers[24:]])
    )
    return "PST"


def test_the_split_is_by_year_and_id_with_a_missing_year_first(release):
    parts = LabelledDocuments(citebench.open_dataset(release, holds="documents"))
    assert [
        [int(name[1:]) for name in parts.part(name)] for name in ("train", "valid", "test")
    ] == [
        [23, *range(11)],
        list(range(11, 17)),
        list(range(17, 23)),
    ]


@pytest.mark.parametrize("split", ["valid", "test"])
def test_a_model_sees_no_label_that_is_scored_and_no_later_paper(split):
    task = SourceTracing("demo", Options(split=split))
    training, scored = task.training(), set(task.truth()["id"])
    assert not scored & {
        name for examples in training.labelled for name in examples.documents.papers["id"]
    }
    assert bool(training.valid) == (split == "test")
    for query in (*training.labelled, *task.queries()):
        assert (
            query.library.papers["year"].max(),
            query.library.answers,
            query.documents.answers,
        ) == (
            query.year,
            None,
            None,
        )


def test_map_is_the_mean_of_scikit_learns_average_precision():
    result = citebench.run("source-tracing", "mentions")
    each = [
        average_precision_score(paper["truth"], paper["prediction"])
        for paper in result.table().partition_by("id")
    ]
    assert result.metrics["total"]["map"] == pytest.approx(np.mean(each))
    for output in ("scores.csv", "submission.json"):
        citebench.predict("source-tracing", "mentions", split="test", output=output)
        assert citebench.score("source-tracing", output).metrics == result.metrics


def test_the_models_on_demo():
    scores = {
        name: citebench.run("source-tracing", name, split="valid").metrics["total"]["map"]
        for name in ("constant", "random", "mentions", "trees", "citetrace")
    }
    assert (
        scores["constant"]
        < scores["random"]
        < scores["mentions"]
        < min(scores["trees"], scores["citetrace"]) - 0.2
    )


@pytest.mark.parametrize(("gap", "score"), [(87, 1), (88, 0)])
def test_the_rule_reaches_99_characters_in_any_letter_case(gap, score):
    Path("p.xml").write_text(PAPER.replace("Inspired by Lee et al.\n", "INSPIRED BY " + "x" * gap))
    ranking = citebench.predict("source-tracing", "rule", "p.xml").table
    assert ranking.filter(slot=0)["score"][0] == score


def test_own_papers_are_ranked_with_their_sentences(cli, release, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.tei.xml").write_text(PAPER.replace("Slow graphs", "=cmd()"))
    (tmp_path / "mine/b.tei.xml").write_text("<TEI><text><body><p>Alone.</p></body></text></TEI>")
    assert (
        "empty ranking: 'b'"
        in cli("predict --task source-tracing --model mentions --data mine --output out.csv").out
    )
    table = pl.read_csv("out.csv")
    assert table.select("rank", "slot", "mentions").rows() == [
        (1, 0, 2),
        (2, 2, 1),
        (2, 3, 1),
        (4, 1, 0),
    ]
    assert (table["title"][0], table["sentences"][2]) == ("'=cmd()", "Two [4]")
    assert (
        cli(
            f"predict --task source-tracing --data mine --train {release} --output 1.json --save model.zip"
        ).code
        == 0
    )
    assert cli("predict --load model.zip --data mine --output 2.json").code == 0
    first, again = (json.loads(Path(name).read_text()) for name in ("1.json", "2.json"))
    assert (
        "may have learned from the test"
        in cli("predict --load model.zip --data PST --split test").err
    )
    assert (first, len(first["a"]), first["b"]) == (again, 4, [])


def test_a_submission_has_a_score_from_0_to_1_for_each_slot(cli, release):
    assert (
        cli(
            f"predict --task source-tracing --model mentions --data {release} --split kdd-valid --output s.json"
        ).code
        == 0
    )
    submission, files = json.loads(Path("s.json").read_text()), demos.tei_files(32, 0)[0]
    assert list(submission) == list(files)[24:]
    for name, scores in submission.items():
        counts = np.array(
            [files[name].count(f'"#b{slot}"') for slot in range(files[name].count("xml:id"))]
        )
        assert scores == pytest.approx((counts - counts.min()) / np.ptp(counts))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "run --task source-tracing --model rule --data vispub",
            "not for this task. It is for: impact",
        ),
        ("run --task impact --model mean --data pst", "It is for: source-tracing"),
        ("run --task source-tracing --model rule --horizon 3", "no use for --horizon"),
        (
            "run --task source-tracing --model rule --data PST/paper-xml/d00001.xml",
            "citebench predict",
        ),
        ("predict --task source-tracing --model rule --data PST", "Choose its papers with --split"),
        (
            "predict --task source-tracing --model rule --data PST --split kdd-test",
            "no paper in the split kdd-test",
        ),
        (
            "predict --task source-tracing --data PST --output PST/paper_source_trace_train_ans.json",
            "not be replaced",
        ),
    ],
)
def test_mistakes(cli, release, line, message):
    done = cli(line)
    assert (done.code, message in done.err) == (2, True)


def test_pst(real_data, mirror):
    release = LabelledDocuments(citebench.open_dataset("pst"))
    for ids, slots, positives in (
        (release.labelled, 30_893, 1062),
        (release.part("test"), 8852, 277),
    ):
        documents = release.documents.subset(ids)
        assert (documents.references["official"].sum(), release.labels(documents).sum()) == (
            slots,
            positives,
        )
    assert [len(release.part(name)) for name in ("train", "valid", "test")] == [394, 197, 197]
    for split in ("valid", "test"):
        example = json.loads(Path(mirror, "pst", f"submission_example_{split}.json").read_bytes())
        ours = citebench.predict("source-tracing", "constant", "pst", split=f"kdd-{split}").document
        assert {name: len(scores) for name, scores in ours.items()} == {
            name: len(scores) for name, scores in example.items()
        }
    scores = [
        citebench.run("source-tracing", name, "pst").metrics["total"]["map"]
        for name in ("constant", "mentions")
    ]
    assert scores == [pytest.approx(0.0381, abs=5e-5), pytest.approx(0.36, abs=0.01)]
