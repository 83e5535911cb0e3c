from pathlib import Path

import pytest

from citebench.data.formats.batch import Reading
from citebench.data.formats.listing import listed_papers
from tests.data.formats import library
from tests.data.sources import write


def listed(content):
    write("list", content)
    return listed_papers([Path("list")], None, Reading())


def test_a_table_needs_no_year_and_keeps_its_own_columns():
    found = listed("DOI,Unit,Times Cited\n10.1000/A,Law,7\n,Art,1\n10.1000/a,Law,7\n")
    assert found.papers["id"].to_list() == ["10.1000/a", None, "10.1000/a"]
    assert found.extras.to_dict(as_series=False) == {"unit": ["Law", "Art", "Law"]}


@pytest.mark.parametrize(
    ("name", "cell", "ours"),
    [
        ("Link", "https://doi.org/10.1000/a", "doi"),
        ("Werk", "https://openalex.org/W12345", "openalex_id"),
        ("PubMed ID", "123", "pmid"),
    ],
)
def test_a_column_of_ids_is_found_under_any_name(name, cell, ours):
    assert listed(f"Unit,{name}\nLaw,{cell}\n").extras[ours].to_list() == [cell]


@pytest.mark.parametrize("export", ["Lens", "iCite", "iCite API", "Crossref"])
def test_an_export_gives_its_dois(export):
    library.EXPORTS[export]("list", library.library(0, size=3))
    found = listed_papers([Path("list")], None, Reading())
    assert found.extras["doi"].to_list() == [library.doi(number) for number in range(3)]


@pytest.mark.parametrize("export", ["iCite", "iCite API"])
def test_icite_gives_its_pmids(export):
    library.EXPORTS[export]("list", library.library(0, size=2))
    assert listed_papers([Path("list")], None, Reading()).extras["pmid"].to_list() == [
        "9000",
        "9001",
    ]
