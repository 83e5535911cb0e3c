import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import citebench
from citebench import CitebenchError, ModelError, Result
from tests.corpora import write_folder


def stored():
    return sorted(path.suffix for path in Path("results").rglob("*") if path.is_file())


def test_the_record_is_stored_beside_its_predictions_and_names_no_path(small, tmp_path, add_model):
    class Probe(citebench.Model):
        class Settings(citebench.Settings):
            weights: str = ""

        def predict(self, query):
            return query.answer(1, own=query.rows).reverse()

    add_model(Probe)
    folder = write_folder(small, tmp_path / "mine")
    result = citebench.run(
        "impact",
        "probe",
        folder,
        seed=3,
        settings={"weights": str(tmp_path / "w.bin")},
        out=tmp_path / "o",
    )
    (path,) = (tmp_path / "o/impact/mine/probe").glob("*.json")
    record = json.loads(path.read_text())
    assert str(tmp_path) not in path.read_text()
    assert Result.load(path) == result
    assert (record["format"], record["seed"], record["protocol"], record["split"]) == (
        1,
        3,
        "strict",
        "test",
    )
    table = pl.read_parquet(path.parent / record["predictions"])
    assert set(table.columns) == {
        "id",
        "year",
        "prediction",
        "truth",
        "prev",
        "fresh",
        "immed",
        "own",
    }
    assert table["own"].to_list() == list(range(len(table)))  # matched by id, not by position
    assert record["metrics"]["total"]["male"] == pytest.approx(
        np.abs(np.log((1 + table["truth"].to_numpy()) / 2)).mean()
    )


def test_no_run_overwrites_a_different_one(small):
    changes = [
        {},
        {"seed": 1},
        {"split": "valid"},
        {"protocol": "published"},
        {"horizon": 2},
        {"max_targets": 50},
        {"max_targets": 5000},
    ]
    changes += [
        {"settings": {"rounds": 3}},
        {"data": citebench.simulate(240, years=12, seed=2)},
        {},
    ]
    paths = [
        citebench.run(
            "impact", "trees", **{"data": small, "settings": {"rounds": 2}} | c
        ).predictions
        for c in changes
    ]
    assert len(set(paths)) == len(changes) - 1
    assert paths[0] == paths[-1]


FAULTS = {
    "failed in predict with ZeroDivisionError.*test_runs.py": lambda query: 1 / 0,
    "not finite.*1 of them": lambda query: query.answer(np.where(query.rows == 3, np.nan, 1)),
    "not finite": lambda query: query.answer(np.inf),
    "missing: 1 of them": lambda query: query.answer(1)[1:],
    "more than once": lambda query: pl.concat([query.answer(1)] * 2),
    "no targets.*'stranger'": lambda query: pl.concat(
        [query.answer(1), pl.DataFrame({"id": ["stranger"], "prediction": 1.0})]
    ),
    "column 'truth'": lambda query: query.answer(1, truth=1),
    "returned ndarray": lambda query: np.ones(len(query)),
    r"shape \(2,\)": lambda query: query.answer([1, 2]),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_model_gets_one_message_and_stores_nothing(small, add_model, message):
    add_model(type("Probe", (citebench.Model,), {"predict": staticmethod(FAULTS[message])}))
    with pytest.raises(ModelError, match=f"'probe'.*{message}"):
        citebench.run("impact", "probe", small)
    assert stored() == []


def test_scoring_stored_predictions_gives_the_runs_scores(small, tmp_path):
    result = citebench.run("impact", "persistence", small)
    table = (
        pl.read_parquet(result.predictions)
        .select(ID="id", Prediction="prediction")
        .sample(fraction=1, shuffle=True, seed=0)
    )
    table.write_csv(tmp_path / "mine.csv", separator=";")
    for source in (tmp_path / "mine.csv", result.predictions):
        assert citebench.score("impact", source, small).metrics == result.metrics


def test_a_number_that_could_be_read_two_ways_is_refused(small, tmp_path):
    (tmp_path / "mine.csv").write_text('id,prediction\np0000000,"1,234"\n')
    with pytest.raises(CitebenchError, match=r"'1,234'.*decimal point"):
        citebench.score("impact", tmp_path / "mine.csv", small)


def test_the_same_run_cannot_go_on_twice_at_once(small, add_model):
    add_model(
        type(
            "Probe",
            (citebench.Model,),
            {"predict": lambda *_: citebench.run("impact", "probe", small)},
        )
    )
    with pytest.raises(CitebenchError, match="already going on"):
        citebench.run("impact", "probe", small)


def test_a_model_may_print_and_note_numpy_values_and_is_marked_if_declared_pretrained(
    cli, add_model
):
    class Probe(citebench.Model):
        def predict(self, query):
            print("working")  # noqa: T201
            self.notes.details["loss"] = np.float32(0.5)
            return query.answer(1)

    add_model(Probe, pretrained=True)
    record = json.loads(cli("run --task impact --model probe --json").out)
    assert (record["details"], bool(record["pretrained"])) == ({"loss": 0.5}, True)


def test_notes_that_cannot_be_stored_leave_nothing(small, add_model):
    class Probe(citebench.Model):
        def predict(self, query):
            self.notes.details["itself"] = self
            return query.answer(1)

    add_model(Probe)
    with pytest.raises(ModelError, match="notes of model 'probe'"):
        citebench.run("impact", "probe", small)
    assert stored() == []


def test_files_of_one_name_give_separate_results_and_rows(small, add_model, tmp_path):
    class Probe(citebench.Model):
        class Settings(citebench.Settings):
            file: str = ""

        def predict(self, query):
            return query.answer(float(Path(self.settings.file).read_text()))

    add_model(Probe)
    for level in "12":
        (tmp_path / "w").write_text(level)
        citebench.run(
            "impact",
            "probe",
            replace(small, simulated=False),
            settings={"file": str(tmp_path / "w")},
        )
    assert citebench.leaderboard()[1].read_text().count("| probe (file=w) (version 1, ") == 2
