import json

import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from tests.data.sources import opened, write

WITHOUT_CITATIONS = {
    "a table": "DOI,Year,Cited by\n10.1000/a,2000,7\n",
    "DOIs alone": "DOI\n10.1000/a\n",
    "plain text": "10.1000/a\n10.1000/b\n",
    "an empty column": "id,year,references\na,2000,\nb,2001,\n",
    "Lens, pointing outside": "Lens ID,Title,Publication Year,References\n0-1,A,2000,0-9\n",
    "Crossref": json.dumps({"DOI": "10.1000/a", "issued": {"date-parts": [[2000]]}}),
    "OpenAlex": json.dumps({"id": "https://openalex.org/W1", "publication_year": 2000}),
    "Semantic Scholar": json.dumps({"paperId": "a", "year": 2000}),
    "AMiner": json.dumps({"id": "a", "year": 2000, "n_citation": 7}),
}


@pytest.mark.slow
@pytest.mark.parametrize("content", WITHOUT_CITATIONS.values(), ids=WITHOUT_CITATIONS)
def test_papers_without_citations_get_the_command_that_looks_them_up(content, mistake):
    write("list", content)
    assert mistake("data import mine list").endswith("citebench data import mine --lookup list\n")


def test_the_command_can_be_pasted_into_a_shell():
    write("my $list.csv", "Key,Year\n10.1000/a,2000\n")
    with pytest.raises(CitebenchError) as raised:
        citebench.import_data("mine", paths="my $list.csv", columns={"id": "Key"})
    assert str(raised.value).endswith("mine --lookup --column=id=Key 'my $list.csv'")


@pytest.mark.parametrize(
    ("header", "source"),
    [
        ("Cites,Title,Year,CitesPerYear", "Publish or Perish"),
        ("Article Citation Count,Document Title,Publication Year,DOI", "IEEE Xplore"),
    ],
)
def test_lifetime_totals_are_named_as_the_cause(header, source):
    write("list.csv", f"{header}\n7,A,2000,\n")
    with pytest.raises(CitebenchError, match=f"{source} exports only lifetime totals"):
        opened("list.csv")


def test_a_data_frame_gets_the_call():
    with pytest.raises(CitebenchError, match="import_data with lookup=True"):
        opened(pl.DataFrame({"DOI": ["10.1000/a"], "Year": [2000]}))


def test_an_option_of_imports_comes_with_its_command(mistake):
    write("a.csv", "id,Jahr,references\na,2000,\nb,2001,a\n")
    message = mistake("predict --data a.csv")
    assert "--column year=NAME. Such options go with `citebench data import NAME a.csv`" in message


def test_a_file_that_is_named_like_an_option_stays_a_file():
    write("--trust", "DOI,Year\n10.1000/a,2000\n")
    with pytest.raises(CitebenchError, match=r"--lookup \./--trust$"):
        citebench.import_data("mine", paths="./--trust")
