from dataclasses import replace

import polars as pl
import pytest

import citebench


@pytest.fixture
def unfinished(small):
    """Its papers of 2020 are new."""
    return replace(small, last_full_year=2019)


@pytest.fixture(scope="session")
def steady():
    """Twelve papers a year in 2010-2016. Each is cited once in its year, then 4 times a year."""
    papers = [(f"{year}-{number}", year) for year in range(2010, 2017) for number in range(12)]
    counts = [
        (name, year, 1 if year == born else 4)
        for name, born in papers
        for year in range(born, 2017)
    ]
    return citebench.build_corpus(
        pl.DataFrame(papers, ["id", "year"], orient="row"),
        counts=pl.DataFrame(counts, ["id", "year", "count"], orient="row"),
        last_full_year=2016,
    )
