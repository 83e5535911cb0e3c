from pathlib import Path

import pytest
from lxml import html

import citebench
from citebench.runs.search import Search, Trial, Window
from tests.reports.boards.toy import read, store

pytestmark = pytest.mark.usefixtures("drawn")
PAGE = Path("results/searches/README.md")


@pytest.fixture
def search():
    trials = [
        Trial(settings={}, configuration="a", as_given={"one": 2, "two": 8}),
        Trial(
            settings={"depth": 3},
            configuration="b",
            rounded={"one": 1, "two": 4},
            whole_counts=True,
        ),
        Trial(settings={"depth": 9}, configuration="c", error="Out of <memory>"),
    ]
    return Search(
        task="toy",
        model="mine",
        model_version="1",
        seed=0,
        key="key",
        metric="gap",
        lower_is_better=True,
        fixed={},
        space={},
        windows=[Window(name=name, data=name, years={}) for name in ("one", "two")],
        simulated=False,
        budget=3,
        trials=trials,
        is_finished=True,
    )


def test_a_page_has_the_trials_of_a_rows_search(search):
    search.store(Path("results"))
    store("mine", 1, **search.labels())
    citebench.leaderboard()
    *_, default, winner, failed = [
        [cell.strip() for cell in line.split("|")[1:-1]] for line in read(PAGE).splitlines()
    ]
    assert default == ["1", "4.0000", "2.0000", "8.0000", "no", "the defaults"]
    assert winner == ["**2**", "**2.0000**", "**1.0000**", "**4.0000**", "**yes**", "**depth=3**"]
    assert failed[-1] == r"depth=9. Failed: Out of \<memory\>"
    assert "(searches/README.md)" in read("results/README.md")
    page = html.fromstring(read("results/site/searches.html"))
    assert "depth=3" in page.xpath("//td/b/text()")
    assert page.xpath("//th[not(@data-group)]//text()") == ["Trial", "Mean gap", "Settings"]


def test_a_search_that_is_not_in_the_folder_is_named(search):
    store("mine", 1, **search.labels())
    citebench.leaderboard()
    assert "searches/toy/mine-key-3.json, is not among these results" in read(PAGE)
