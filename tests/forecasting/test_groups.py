from dataclasses import replace

import polars as pl
import pytest

import citebench
from tests.corpora import analysts_export


def test_six_years_of_counts_give_each_groups_totals(small, cli):
    export = analysts_export(small, since=2015)
    export.write_csv("export.csv")
    cli("data import mine --format csv export.csv")
    done = cli("predict --model persistence --data mine --output out.csv --group-by Department")
    assert "outside the corpus, for 2015-2020" in done.out
    assert "Wrote out-totals.csv" in done.out

    law = export.filter(Department="Law")
    backtested = law.filter(pl.col("Publication Year") <= 2017)
    table = pl.read_csv("out.csv")
    new = table.filter(department="Law", year=2020)["expected_2020_2021"]
    totals = pl.read_csv("out-totals.csv").filter(department="Law").row(0, named=True)

    def received(papers, *years):
        return sum(papers[str(year)].sum() for year in years)

    assert table["expected_2020_2021"].count() == 240
    assert totals == {
        "department": "Law",
        "papers": 160,
        "citations_2015_2019": received(law, *range(2015, 2020)),
        "expected_2020_2021": pytest.approx(received(law, 2018, 2019) + new.sum(), abs=0.05),
        "backtest_expected_2018_2019": received(backtested, 2016, 2017),
        "backtest_true_2018_2019": received(backtested, 2018, 2019),
        "counts": "outside, 2015-2020",
    }


@pytest.mark.parametrize("column", ["group", "model"])
def test_spellings_of_a_group_are_one(small, column):
    names = ["Civil Eng", "civil\xa0 eng ", "N/A", None] * 60
    corpus = replace(small, extras=pl.DataFrame({column: names}))
    totals = citebench.predict("impact", "persistence", corpus, group_by=column).totals
    assert {name.lower(): size for name, size, *_ in totals.rows()} == {
        "(none)": 120,
        "civil eng": 120,
    }


def test_a_paper_counts_in_full_for_each_author(steady):
    authors = pl.when(pl.col("year") == 2010).then(["Ada", "Bo"]).otherwise(["Ada"])
    corpus = replace(steady, papers=steady.papers.with_columns(authors=authors))
    totals = citebench.predict("impact", "persistence", corpus, group_by="authors").totals
    assert totals.select("authors", "expected_2017_2019").rows() == [("Ada", 756), ("Bo", 144)]
