import json
import shutil
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import pytest

import citebench
from citebench.reports.pages.html import html_page
from tests.corpora import analysts_export, write_folder

NOT_OURS = "is not an unchanged .* that citebench wrote"
MODEL = """
import citebench

class Mine(citebench.Model):
    class Settings(citebench.Settings):
        words: str = ""

    def predict(self, query):
        return query.answer(1)
"""


@pytest.fixture
def predict(small):
    return partial(citebench.predict, task="impact", model="mean", data=small, horizon=2)


def forget_what_was_written():
    """As on another machine, or for the files of 0.1.0."""
    shutil.rmtree("cache/outputs")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("thesis.csv", {"output": "thesis.csv"}),
        ("thesis.json", {"output": "thesis.json"}),
        ("thesis.parquet", {"output": "thesis.parquet"}),
        ("a-totals.csv", {"output": "a.csv", "group_by": "venue"}),
        ("thesis.docx", {"report": "thesis.docx"}),
        ("thesis.docx", {"save": "thesis.docx"}),
    ],
)
def test_another_file_takes_overwrite(predict, name, arguments):
    content = b"\xff\x00 years of work"
    Path(name).write_bytes(content)
    with pytest.raises(citebench.CitebenchError, match=NOT_OURS):
        predict(**arguments)
    assert Path(name).read_bytes() == content
    predict(**arguments, overwrite=True)
    assert Path(name).read_bytes() != content


@pytest.mark.parametrize("suffix", [".csv", ".json", ".parquet"])
def test_earlier_tables_are_recognised_by_their_content(predict, suffix):
    output = Path(f"out{suffix}")
    predict(task="sequence", group_by="venue", output=output)
    earlier = output.read_bytes()
    forget_what_was_written()
    predict(group_by="year", output=output)
    assert output.read_bytes() != earlier


@pytest.mark.slow
def test_earlier_clusters_are_recognised_by_their_content():
    for _ in range(2):
        citebench.predict("sentiment", "length", output="out.csv", report="out.html")
        forget_what_was_written()


def test_an_earlier_report_and_forecaster_are_recognised_by_their_content(predict):
    predict(report="out.html", save="out.zip")
    forget_what_was_written()
    predict(report="out.html", save="out.zip", horizon=1)
    assert "for 2021 ·" in Path("out.html").read_text(encoding="utf-8")


def test_an_edited_forecast_is_kept(predict):
    predict(output="out.csv")
    with Path("out.csv").open("a", encoding="utf-8") as file:
        file.write("my note\n")
    with pytest.raises(citebench.CitebenchError, match=NOT_OURS):
        predict(output="out.csv")


def test_files_of_citebench_of_another_kind_are_kept(predict, small):
    Path("board.html").write_text(html_page("impact on demo", []), encoding="utf-8")
    forecast = predict(output="a.csv", group_by="venue")
    forecast.fitted.save("model.zip")
    citebench.run("impact", "mean", small, out=None).table().write_parquet("result.parquet")
    forecast.table.with_columns(note=pl.lit("mine")).write_csv("noted.csv")
    Path("scores.json").write_text(json.dumps({"a": [0.5]}) + "\n", encoding="utf-8")
    with ZipFile("thesis.docx", "w") as archive:
        archive.writestr("word/document.xml", "")
    forget_what_was_written()
    for option, names in {
        "output": ["result.parquet", "a-totals.csv", "noted.csv", "scores.json"],
        "report": ["board.html", "a.csv"],
        "save": ["model.zip", "thesis.docx"],
    }.items():
        for name in names:
            with pytest.raises(citebench.CitebenchError, match=NOT_OURS):
                predict(**{option: name})


@pytest.mark.parametrize(
    "options",
    [
        "--data mine --output mine/papers.csv",
        "--data mine --output mine/counts.csv",
        "--data export.csv --output ./export.csv",
        "--data imported --save cache/imported/imported.corpus",
        "--data mine --papers export.csv --output export.csv",
        "--data mine --load m.zip --save m.zip",
        "--data mine --model model.py:Mine --report model.py",
        "--data mine --model model.py:Mine --set words=export.csv --output export.csv",
    ],
)
def test_an_input_is_never_replaced(cli, small, predict, tmp_path, options):
    write_folder(small, tmp_path / "mine")
    analysts_export(small, since=2009).write_csv("export.csv")
    Path("model.py").write_text(MODEL, encoding="utf-8")
    if "imported" in options:
        cli("data import imported --format csv export.csv")
    if "--load" in options:
        predict(save="m.zip")
    model = "" if "--model" in options else "--model mean"
    done = cli(f"predict {model} {options} --overwrite")
    assert done.code == 2
    assert "is an input of this command" in done.err


def test_two_outputs_cannot_share_a_name(predict):
    with pytest.raises(citebench.CitebenchError, match="named for two outputs"):
        predict(output="a.csv", group_by="year", report="a-totals.csv")


def test_the_check_comes_before_the_fit(predict, monkeypatch):
    Path("out.csv").write_text("mine", encoding="utf-8")
    monkeypatch.setattr("citebench.runs.configured.ConfiguredModel.fit", None)
    with pytest.raises(citebench.CitebenchError, match=NOT_OURS):
        predict(output="out.csv")


def test_a_file_that_appears_during_the_fit_is_kept(predict):
    class Slow(citebench.Model):
        def predict(self, query):
            Path("out.csv").write_text("mine", encoding="utf-8")
            return query.answer(1)

    with pytest.raises(citebench.CitebenchError, match=NOT_OURS):
        predict(model=Slow, output="out.csv", last_full_year=2020)
    assert Path("out.csv").read_text(encoding="utf-8") == "mine"


def test_the_home_folder_is_expanded_once(cli, small, tmp_path, monkeypatch):
    home = write_folder(small, tmp_path / "home/mine").parent
    (home / "new.csv").write_text("id\nn1\n", encoding="utf-8")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    common = "predict --data ~/mine --papers ~/new.csv"
    cli(f"{common} --model mean --output ~/a.csv --report ~/a.html --save ~/a.zip")
    cli(f"{common} --load ~/a.zip --output ./~/b.csv")
    assert {file.name for file in home.glob("[ab].*")} == {"a.csv", "a.html", "a.zip"}
    assert [file.name for file in (tmp_path / "~").iterdir()] == ["b.csv"]


def test_released_forecasts_are_recognised(mirror, predict):
    for name in ("citecast.csv", "dppdcc.csv", "ba-cite.csv"):
        shutil.copy(mirror / "release-0.1" / name, name)
        predict(output=name)
        assert set(pl.read_csv(name)["model"]) == {"mean"}
