import json
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import citebench
from citebench import CitebenchError
from citebench.runs.configured import ConfiguredModel
from citebench.runs.origin import Origin
from tests.corpora import write_parquet

ORIGIN = Origin(url="https://example.org/ada/probe", commit="a" * 40)


class Probe(citebench.Model):
    """Predicts 10 for each paper. `answers` is what a test changes behind the record's back."""

    answers: ClassVar[dict] = {}

    class Settings(citebench.Settings):
        file: str | None = None
        language_url: str | None = None

    def predict(self, query):
        changed = {name: make(len(query)) for name, make in self.answers.items()}
        return query.answer(**{"prediction": 10} | changed)


@pytest.fixture
def data(small, tmp_path):
    (tmp_path / "mine").mkdir()
    return write_parquet(small, tmp_path / "mine")


@pytest.fixture
def store(add_model, data, monkeypatch):
    """Runs `Probe`; gives the path of its record."""
    add_model(Probe)
    monkeypatch.setattr(Probe, "answers", {})
    return lambda **settings: record_of(citebench.run("impact", "probe", data, settings=settings))


def record_of(result):
    return Path(result.predictions).with_suffix(".json")


def edit(record, **fields):
    record.write_text(json.dumps(json.loads(record.read_bytes()) | fields), encoding="utf-8")


def outcome(record, **arguments):
    return citebench.rerun(record, data=["mine"], **arguments)[record]


def test_the_same_predictions_and_nothing_is_stored(store, cli):
    record = store()
    before = {path: path.read_bytes() for path in Path("results").rglob("*.*")}
    done = cli(f"rerun {record} --data mine")
    assert done.code == 0
    assert done.out == f"{record}: The predictions are the same.\n1 of 1 results are reproduced.\n"
    assert {path: path.read_bytes() for path in Path("results").rglob("*.*")} == before


def test_it_says_what_differs(store, cli):
    record = store()
    table = citebench.Result.load(record).table()
    edit(record, versions={"numpy": "0.1"})
    Probe.answers["prediction"] = lambda size: np.r_[10, 10 + size, [10] * (size - 2)]
    done = cli(f"rerun {record} --data mine")
    lines = [line.strip() for line in done.out.splitlines()]
    assert done.code == 1
    assert lines[0] == f"{record}: The model gives other predictions."
    assert lines[1] == (
        f"prediction: 1 of {table.height} differ, by 10%, beyond the tolerance of 5%. The furthest "
        f"is id {table['id'][1]!r}: 10 stored, {10 + table.height} in the rerun."
    )
    assert lines[2].startswith(f"MALE: {abs(np.log(11 / (1 + table['truth']))).mean():.4f} stored")
    assert lines[3] == f"numpy: '0.1' stored, {np.__version__!r} in the rerun."


@pytest.mark.parametrize("name", ["precision", "text_precision"])
def test_it_names_a_precision_that_differs(store, monkeypatch, name):
    monkeypatch.setattr(
        Probe, "fit", lambda model, _: model.notes.details.update({name: "float32"})
    )
    record = store()
    edit(record, details={name: "bfloat16"})
    Probe.answers["prediction"] = lambda size: np.full(size, 11)
    assert outcome(record).differences[-1] == f"{name}: 'bfloat16' stored, 'float32' in the rerun."


@pytest.mark.parametrize(
    ("tolerance", "score_tolerance", "is_reproduced"),
    [(0.021, 1, True), (0.019, 1, False), (1, 0, False)],
)
def test_each_tolerance_counts(store, tolerance, score_tolerance, is_reproduced):
    record = store()
    Probe.answers["prediction"] = lambda size: 10.2
    found = outcome(record, tolerance=tolerance, score_tolerance=score_tolerance)
    assert (found.fault is None) == is_reproduced
    assert set(found.result.table()["prediction"]) == {10.2}


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda answers: answers.update(upper=lambda size: 40), "upper: "), (dict.clear, "columns")],
)
def test_intervals_are_compared_too(store, change, message):
    Probe.answers.update(lower=lambda size: 0, upper=lambda size: 20)
    record = store()
    change(Probe.answers)
    found = outcome(record)
    assert message in " ".join([found.fault, *found.differences])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model": "gone", "model_origin": dict(ORIGIN)}, f"names the commit {ORIGIN.commit!r}"),
        ({"model_version": "0"}, "It is of version '0' of 'probe', but version '1'"),
        ({"model_source": "other"}, "not the code that made it"),
        ({"fingerprint": "0"}, "Its fingerprint is 0"),
    ],
)
def test_nothing_else_is_run_in_its_place(store, fields, message):
    edit(record := store(), **fields)
    found = outcome(record)
    assert message in found.fault
    assert found.result is None


def test_one_commit_is_the_same_code_whatever_its_line_ends(store, monkeypatch):
    monkeypatch.setattr(ConfiguredModel, "origin", ORIGIN)
    edit(record := store(), model_source="as on Windows")
    assert outcome(record).fault is None


def test_a_file_that_a_setting_names_must_be_the_same(store):
    Path("weights.txt").write_text("1", encoding="utf-8")
    record = store(file="weights.txt")
    Path("weights.txt").write_text("22", encoding="utf-8")
    assert "has other content" in outcome(record).fault


def test_a_record_cannot_name_a_file_to_run(store):
    Path("code.py").write_text("open('ran', 'w').close()", encoding="utf-8")
    edit(record := store(), model="code.py:Model")
    assert "is not installed" in outcome(record).fault
    assert not Path("ran").exists()


def test_a_record_cannot_choose_a_server_for_the_users_key(store):
    assert "set CITEBENCH_LLM_URL" in outcome(store(language_url="https://example.org")).fault


@pytest.mark.parametrize("tolerance", [-1.0, float("nan")])
def test_a_tolerance_that_is_no_share_is_refused(tolerance):
    with pytest.raises(CitebenchError, match="must be 0 or more"):
        citebench.rerun([], tolerance=tolerance)


def test_a_missing_record_is_a_mistake(mistake):
    assert "There is no file" in mistake("rerun nowhere.json")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "model", "options"),
    [
        ("impact", "mean", {"whole_counts": True, "max_targets": 30, "split": "valid"}),
        ("sequence", "persistence", {"horizon": 2}),
        ("cold-start", "median", {}),
        ("source-tracing", "random", {"seed": 3}),
        ("sentiment", "length", {}),
    ],
)
def test_a_bundled_model_repeats_itself(task, model, options):
    record = record_of(citebench.run(task, model, **options))
    assert outcome(record, tolerance=0).fault is None


@pytest.mark.slow
def test_a_renamed_model_with_a_preset_that_is_partly_undone(data, tiny_bert, monkeypatch):
    monkeypatch.chdir(Path(tiny_bert).parent)
    settings = {"checkpoint": Path(tiny_bert).name, "preset": "paper", "train_layers": 1}
    result = citebench.run(
        "impact", "specter", data, settings=settings | {"max_steps": 1}, out=data.parent / "out"
    )
    assert result.model == "transformer"
    (found,) = citebench.rerun(record_of(result), data=[data], tolerance=0).values()
    assert found.fault is None
