"""A task that is no citation forecast, and a format that is read whole, through public names."""

import json
from pathlib import Path

import polars as pl
import pytest

import citebench

HITS = citebench.Metric(
    "hits",
    "Share of right years",
    lower_is_better=False,
    per_row=lambda table: (table["truth"] == table["prediction"]).cast(pl.Float64),
)


class Dating(citebench.Task):
    """Guess the year of every second paper."""

    metrics = (HITS,)
    ranked_by = "hits"

    def __init__(self, data, options):
        super().__init__(data, options)
        dataset = citebench.open_dataset(data)
        self.adopt(dataset)
        self.papers = dataset.corpus.papers.select("id", "year")

    def training(self):
        return self.papers[::2]

    def queries(self):
        yield self.papers[1::2].select("id")

    def truth(self):
        return self.papers[1::2].rename({"year": "truth"})


class Latest(citebench.Model):
    def fit(self, training):
        self.year = training["year"].max()

    def predict(self, query):
        return query.with_columns(prediction=self.year)


class Earliest(Latest):
    def fit(self, training):
        self.year = training["year"].min()


def read_chain(path):
    """A JSON list of years. Each paper cites the one before it."""
    years = json.loads(path.read_text())
    ids = [f"p{number:02}" for number in range(len(years))]
    citations = pl.DataFrame({"citing": ids[1:], "cited": ids[:-1]})
    return citebench.build_corpus(pl.DataFrame({"id": ids, "year": years}), citations)


@pytest.fixture(autouse=True)
def plugin(register):
    register("tasks", citebench.TaskSpec("dating", f"{__name__}:Dating"))
    register("formats", citebench.FormatSpec("chain", f"{__name__}:read_chain"))
    Path("years.json").write_text(json.dumps([2010] * 4 + [2011] * 4 + [2012] * 12))
    citebench.import_data("chain", "chain", "years.json")


def test_it_is_run_and_scored_by_its_own_metric():
    assert citebench.run("dating", Latest, "chain").metrics == {"total": {"n": 10, "hits": 0.6}}


def test_its_board_puts_the_higher_score_first():
    for model in (Earliest, Latest):
        citebench.run("dating", model, "chain")
    citebench.leaderboard("results")
    board = pl.read_csv("results/dating/chain/board.csv")
    assert dict(board.select("model", "hits").rows()) == {"Latest": 0.6, "Earliest": 0.2}
    assert board["model"][0] == "Latest"


def test_its_result_verifies():
    citebench.run("dating", Latest, "chain")
    assert list(citebench.verify("results").values()) == [None]


def test_it_reaches_predict():
    citebench.predict("dating", Latest, "chain", output="years.csv")
    assert pl.read_csv("years.csv")["prediction"].to_list() == [2012] * 10


def test_each_of_its_exhibits_gets_a_file(monkeypatch):
    tables = {title: pl.DataFrame({title: [1]}) for title in ("first", "second")}
    monkeypatch.setattr(Dating, "exhibits", lambda self, table: tables)
    citebench.run("dating", Latest, "chain")
    texts = {path.read_text() for path in Path("results").rglob("*.csv")}
    assert texts == {"first\n1\n", "second\n1\n"}


def test_ranking_by_a_metric_that_it_lacks_is_refused_before_any_run(monkeypatch):
    monkeypatch.setattr(Dating, "ranked_by", "male")
    with pytest.raises(citebench.CitebenchError, match="ranked by 'male'"):
        citebench.run("dating", Latest, "chain")
