import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from tests.reports.boards.toy import FOLDER, board_csv, edit, read, record_of, store

pytestmark = pytest.mark.usefixtures("drawn")


def test_it_returns_the_pages():
    store("a", 1)
    pages = citebench.leaderboard()
    assert FOLDER / "README.md" in pages
    assert all(page.is_file() for page in pages)


def test_names_stay_text_in_every_format():
    edit(store("a", 1), model="=<b>a|b\n[x](y) \\input{x} 5%")
    assert board_csv()["model"].item() == "'=<b>a|b\n[x](y) \\input{x} 5%"
    assert r"=\<b\>a\|b \[x\](y) \\input{x} 5%" in read(FOLDER / "README.md")
    assert r"\textbackslash{}input\{x\} 5\%" in read(FOLDER / "board.tex")
    assert "<b>a" not in read("results/site/board-toy-on-set.html")


def test_a_damaged_record_is_named():
    path = record_of(store("a", 1))
    path.write_text("{", encoding="utf-8")
    with pytest.raises(CitebenchError, match=path.name):
        citebench.leaderboard()


def test_reported_figures_stand_apart():
    store("a", 1)
    figure = 'task="toy", model="Theirs", data="CS", metric="Gap", value=0.1, source="A paper"'
    Path("results/reported.toml").write_text(f"figures = [{{{figure}}}]", encoding="utf-8")
    citebench.leaderboard()
    assert "Theirs" in read("results/README.md")
    assert "Theirs" not in read(FOLDER / "README.md")


def test_a_papers_order_stands_beside_ours():
    for model, miss in {"a": 1, "b": 2, "c": 3, "d": 4, "ours": 0.5}.items():
        store(model, miss)
    store("d", 0.1, variant="lucky", configuration="other")
    scores = "a = [0.1, 0.3], b = [0.1], c = [0.4], d = [0.5], absent = [0.0]"
    order = f'task = "toy", source = "A paper", data = "CS", scores = {{{scores}}}'
    Path("results/reported.toml").write_text(f"orders = [{{{order}}}]", encoding="utf-8")
    citebench.leaderboard()
    text = read("results/README.md").partition("The order of A paper")[2]
    # Two neighbours swap places: 1 - 6 * 2 / (4 * 15).
    assert "over these 4 models is 0.80. Not ranked here, and so left out: absent." in text
    rows = [[cell.strip() for cell in line.split("|")[1:5]] for line in text.splitlines()[4:8]]
    assert rows == [
        ["b", "1", "0.1000", "2"],
        ["a", "2", "0.2000", "1"],
        ["c", "3", "0.4000", "3"],
        ["d", "4", "0.5000", "4"],
    ]


def test_an_adapted_model_counts_as_published_and_is_marked():
    store("ours", 1, model_kind="original")
    store("theirs", 2, model_kind="adapted")
    citebench.leaderboard()
    text = read("results/README.md")
    headers, _, cells = (line.split("|") for line in text[text.index("| Task") :].splitlines()[:3])
    best = {header.strip(): cell.strip() for header, cell in zip(headers, cells, strict=True)}
    assert best["Best published model"].endswith("theirs, adapted")
    assert best["Best new design"].endswith("ours")
    assert "2.000 theirs, adapted" in text[text.index("## Boards") :]
    assert 'An "adapted" model was published for another task' in text


def test_the_home_folder_is_expanded(cli, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    store("a", 1, out="home/mine")
    store("b", 1, out="home/mine")
    assert cli("leaderboard ~/mine").code == 0
    assert Path("home/mine/README.md").exists()
    assert cli("compare a b --results ~/mine").code == 0


def test_a_wrong_type_is_one_message():
    with pytest.raises(CitebenchError, match="`folder` must be text or a path"):
        citebench.leaderboard(7)


def test_the_results_of_release_0_1_make_a_board(mirror):
    stored = mirror / "release-0.1/results"
    for path in stored.glob("*/*/*/*"):
        copy = "results" / path.relative_to(stored)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    citebench.leaderboard()
    board = pl.read_csv("results/impact/works/board.csv")
    assert sorted(board["model"]) == ["mean", "trees"]
    for model, male in board.select("model", "male").rows():
        (record,) = stored.glob(f"impact/works/{model}/*.json")
        table = pl.read_parquet(record.with_suffix(".parquet"))
        errors = np.abs(table["truth"].log1p() - table["prediction"].clip(0).log1p())
        assert male == pytest.approx(errors.mean(), abs=1e-6)
        assert male == pytest.approx(json.loads(read(record))["metrics"]["total"]["male"], abs=1e-6)
