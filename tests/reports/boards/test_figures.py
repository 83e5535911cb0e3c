import re
from pathlib import Path

import polars as pl
import pytest

import citebench
from citebench.reports.boards import figures
from citebench.reports.boards.board import Board
from citebench.tasks.exhibits import GroupedLines
from tests.reports.boards.toy import FOLDER, Toy, read, store


def test_a_sequence_board_has_a_figure_of_error_by_step(real, drawn):
    miss = (pl.col("truth").log1p() - pl.col("prediction").log1p()).abs()
    errors = {}
    for model in ("mean", "persistence"):
        table = citebench.run("sequence", model, real, horizon=3).table()
        errors[model] = table.group_by("step").agg(error=miss.mean()).sort("step")["error"]
    citebench.leaderboard()

    (chart,) = [figure for figure in drawn if figure.across.title == "Step"]
    assert chart.up.title == "MALE"
    assert not chart.up.from_zero
    assert {line.name for line in chart.lines} == {"mean", "persistence"}
    for line in chart.lines:
        assert line.x == [1, 2, 3]
        assert line.y == pytest.approx(errors[line.name].to_list())
    page = Path("results/sequence/corpus/README.md")
    (file,) = re.findall(r"!\[MALE by step\]\((.*)\)", read(page))
    assert page.with_name(file).is_file()


def test_an_outside_task_names_its_own_series(monkeypatch):
    def halves(table):
        return {"half_1": table.head(2), "half_2": table.tail(2)}

    monkeypatch.setattr(Toy, "series", "half")
    monkeypatch.setattr(Toy, "slices", halves)
    (figure,) = figures.score_by_series(Board([store("a", [2.0, 3.0, 6.0, 7.0])]))
    assert figure.caption == "Mean gap by half"
    assert figure.data.lines[0].y == [1, 3]


def test_accuracy_against_time_marks_the_rows_that_no_quicker_one_beats():
    best = store("best", 1, seconds={"fit": 20, "predict": 10})
    slow = store("slow", 2, seconds={"fit": 40})
    (plot,) = figures.accuracy_against_time(Board([store("quick", 3), slow, best]))
    names = [dot.name.text for dot in plot.dots]
    assert names == ["1. best: 1.000", "2. slow: 2.000", "3. quick: 3.000"]
    assert [dot.value for dot in plot.dots] == [30, 40, 0.1]
    assert [dot.filled for dot in plot.dots] == [True, False, True]


def test_only_a_task_with_counts_gets_predicted_against_true(monkeypatch):
    board = Board([store("a", [5.0] * 4)])
    assert figures.calibration(board, board.rows[0], "") == []
    monkeypatch.setattr(Toy, "predicted_counts", lambda table: table.tail(1))
    (figure,) = figures.calibration(board, board.rows[0], "")
    assert figure.data.lines[0].x == pytest.approx([5])
    assert figure.data.lines[0].y == pytest.approx([4])


def test_the_tables_of_a_task_share_their_equal_columns(monkeypatch):
    monkeypatch.setattr(Toy, "exhibits", lambda table: {"Papers": table.head(1)})
    _, table = figures.exhibits(Board([store("a", 1), store("b", 2)]))
    assert table.headers == ["id", "truth", "prediction: a", "prediction: b"]
    assert table.rows == [["p0", "1", "2", "3"]]


def test_tables_about_different_papers_stay_apart(monkeypatch):
    monkeypatch.setattr(Toy, "exhibits", lambda table: {"Top": table.top_k(1, by="prediction")})
    blocks = figures.exhibits(Board([store("a", 1), store("b", [9.0, 0.0, 0.0, 0.0])]))
    assert [heading.text for heading in blocks[::2]] == ["Top: a", "Top: b"]
    assert [table.rows[0][0] for table in blocks[1::2]] == ["p3", "p0"]


def test_a_tasks_figure_is_written_for_each_row(monkeypatch, drawn):
    def exhibits(table):
        return {"Lines": GroupedLines({"All": {"line": table["prediction"].to_list()}}, "x", "y")}

    monkeypatch.setattr(Toy, "exhibits", exhibits)
    store("a", 1)
    store("b", 2)
    citebench.leaderboard()
    lines = [figure.groups["All"]["line"] for figure in drawn if isinstance(figure, GroupedLines)]
    assert lines == [[2, 3, 4, 5], [3, 4, 5, 6]]
    assert len(list(FOLDER.glob("figure-*.svg"))) == 2
