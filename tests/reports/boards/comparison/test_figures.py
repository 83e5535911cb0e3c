from pathlib import Path

import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from tests.reports.boards.toy import read, store

CURVES = {"valid_error": [(10, 0.5), (20, None), (30, 0.25)]}


@pytest.fixture
def panels(monkeypatch):
    """Compares some models, and gives the titled charts that would be drawn."""

    def of(*models, **options):
        figures = []
        module = "citebench.reports.boards.comparison.compare"
        monkeypatch.setattr(f"{module}.write_figure", lambda figure, _: figures.append(figure))
        citebench.compare(models, figure="figure.pdf", **options)
        return figures[0].charts

    return of


def test_error_by_age(real, panels):
    citebench.run("impact", "mean", real)
    result = citebench.run("impact", "persistence", real)
    ((_, chart),) = panels("mean", "persistence")
    line = chart.lines[1]
    assert line.name == "persistence"
    age = result.years["test"] - pl.col("year")
    for label, papers in {"0": age == 0, "5\N{EN DASH}9": age.is_between(5, 9)}.items():
        table = result.table().filter(papers)
        male = (table["truth"].log1p() - table["prediction"].log1p()).abs().mean()
        place = chart.across.labels.index(label)
        assert line.y[place] == pytest.approx(male)
        assert line.band.low[place] < male < line.band.high[place]


def test_error_by_citations_so_far_has_the_bins_that_hold_papers(panels):
    store("old", 1)
    store("new", [2.0, 5.0, 3.0, 9.0], columns={"so_far": [0, 0, 3, 700]})
    ((_, chart),) = panels("old", "new", figure_of="so-far")
    assert chart.across.labels == ["0", "2\N{EN DASH}4", "100+"]
    assert [line.y for line in chart.lines] == [[1, 1, 1], [2, 0, 5]]


def test_training_curves_have_a_panel_for_each_window(panels):
    for data in ("one", "two"):
        store("base", 1, data=data)
        store("mine", 1, data=data, curves=CURVES)
    charts = dict(panels("base", "mine", figure_of="curves"))
    assert list(charts) == ["one", "two"]
    (line,) = charts["two"].lines
    assert list(zip(line.x, line.y, strict=True)) == CURVES["valid_error"]


@pytest.mark.parametrize(
    ("kind", "cause"), [("age", "different ages"), ("so-far", "no column"), ("curves", "curve")]
)
def test_what_cannot_be_drawn_is_one_message(kind, cause):
    store("base", 1)
    store("mine", 1)
    with pytest.raises(CitebenchError, match=f"no figure to draw.*{cause}"):
        citebench.compare(["base", "mine"], figure="figure.svg", figure_of=kind)
    assert not Path("figure.svg").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "content"), [("a.pdf", b"%PDF"), ("a.svg", b">mine</text>")])
def test_only_its_own_figure_is_replaced(name, content, cli, monkeypatch):
    store("base", 1)
    store("mine", 1, curves=CURVES)
    command = f"compare base mine --figure {name} --figure-of curves"
    Path(name).write_text("my drawing", encoding="utf-8")
    assert cli(command).code == 2
    assert read(name) == "my drawing"
    assert cli(f"{command} --overwrite").code == 0
    assert content in Path(name).read_bytes()
    monkeypatch.setenv("CITEBENCH_CACHE", "another-cache")
    assert cli(command).code == 0
