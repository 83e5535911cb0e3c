import logging
from dataclasses import replace

import pytest

import citebench
from citebench.reports.boards import folder
from citebench.reports.figures import data_digest


@pytest.fixture(autouse=True)
def toy_task(register):
    register("tasks", citebench.TaskSpec("toy", "tests.reports.boards.toy:Toy", "A toy"))


@pytest.fixture(autouse=True)
def warnings_reach_caplog(monkeypatch):
    monkeypatch.setattr(logging.getLogger("citebench"), "propagate", True)


@pytest.fixture
def drawn(monkeypatch):
    """The figures that were drawn, as data. It stands in for Matplotlib, which takes longer."""
    figures = []

    def svg_of(figure):
        figures.append(figure)
        return f"<svg>{data_digest(figure)}, drawing {len(figures)}</svg>\n"

    monkeypatch.setattr(folder, "svg_of", svg_of)
    return figures


@pytest.fixture
def real(small):
    """A corpus whose results may stand on a board."""
    return replace(small, simulated=False)
