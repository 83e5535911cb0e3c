import polars as pl
import pytest

import citebench


def test_every_paper_gets_a_row_under_calendar_years(unfinished):
    table = citebench.predict("impact", "median", unfinished, horizon=3).table.sort("id")
    assert table.columns == [
        *("id", "title", "year", "citations_to_2019", "likely_2020_2022", "expected_2020_2022"),
        *("percentile_in_year", "model", "counts"),
    ]
    assert table["id"].to_list() == unfinished.papers["id"].to_list()
    assert table["citations_to_2019"].to_list() == unfinished.citation_counts(last=2019).tolist()


def test_percentiles_are_within_a_year_and_ties_share_the_middle(steady):
    class ByNumber(citebench.Model):
        def predict(self, query):
            numbers = query.ids.str.split("-").list.last().cast(pl.Int64).to_numpy()
            counts = numbers.clip(2) + query.corpus.years[query.rows] - 2010
            return query.answer(counts, expected=counts)

    table = citebench.predict("impact", ByNumber, steady).table.filter(year=2012)
    ranks = [12, 11, 10, 9, 8, 7, 6, 5, 4, 2, 2, 2]
    assert table["id"][0] == "2012-11"
    assert table["percentile_in_year"].to_list() == [round((r - 0.5) / 0.12, 1) for r in ranks]


def test_a_sequence_has_the_counts_through_each_year(steady):
    table = citebench.predict("sequence", "persistence", steady, horizon=3).table
    likely = table.filter(id="2014-0").select("likely_2017", "likely_2017_2018", "likely_2017_2019")
    assert likely.row(0) == (4, 8, 9)


@pytest.mark.slow
def test_the_openalex_export_in_two_commands(mirror, cli):
    cli(f"data import works --format openalex {mirror}/formats/openalex-csv/works.csv.gz")
    assert cli("predict --data works --output forecast.csv").code == 0
    table = pl.read_csv("forecast.csv")
    assert table["id"].n_unique() == 613
    assert table["expected_2025_2029"].is_finite().sum() == 613
    assert table["citations_2012_2024"].min() > 0
