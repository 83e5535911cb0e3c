import json
from pathlib import Path

import pytest

import citebench
from citebench import CitebenchError
from citebench.data.datasets import is_input
from citebench.data.formats.selection import select
from tests.data.formats import library
from tests.data.sources import opened, write

PAPERS = library.library(0, size=6)


def save(export, path):
    library.EXPORTS[export](path, PAPERS)


@pytest.fixture
def exports():
    """Two batches of an export, among other files."""
    save("Lens", "folder/a.csv")
    save("Lens", "folder/more/b.csv")
    write("folder/forecast.csv", "id,year,expected\n000-000-001,2015,3\n")
    write("folder/.hidden/c.csv", "Lens ID,Title\n")
    write("folder/~$a.xlsx", b"\x05lock")
    write("folder/letter.docx", b"PK\x03\x04 no workbook")


def test_a_folder_gives_its_exports(exports):
    selection = select([Path("folder")])
    assert selection.sources == [Path("folder/a.csv"), Path("folder/more/b.csv")]
    assert selection.found == [
        "Read 2 files as a Lens export.",
        "Left 2 other files unread: 'forecast.csv', 'letter.docx'.",
    ]


@pytest.mark.parametrize(
    ("name", "expected"), [("more/b.csv", True), ("forecast.csv", False), ("new.csv", False)]
)
def test_an_output_may_lie_beside_the_exports(exports, name, expected):
    assert is_input(Path("folder", name), "folder") == expected


def test_a_file_that_is_named_twice_is_read_once(exports):
    assert len(select([Path("folder"), Path("folder/a.csv").resolve()]).sources) == 2


def test_both_commands_say_what_they_found(exports, cli):
    assert cli("data import mine folder").out.startswith("Read 2 files as a Lens export.\n")
    assert json.loads(cli("data import mine folder --json").out)["format"] == "lens"
    assert "Read 2 files as a Lens export." in cli("data info folder").err


def test_a_folder_of_plain_tables_needs_no_names():
    write("folder/nodes.csv", "id,year\na,2000\nb,2001\n")
    write("folder/links.csv", "citing,cited\nb,a\n")
    assert opened("folder").citations.rows() == [(1, 0, 2001)]


def test_a_table_of_citations_under_other_names_gets_the_option():
    write("folder/nodes.csv", "id,year\na,2000\nb,2001\n")
    write("folder/links.csv", "Source,Target\nb,a\n")
    with pytest.raises(CitebenchError, match="--column citing=NAME"):
        opened("folder")


def test_ones_own_citations_make_plain_tables_of_all():
    write("folder/papers.csv", "id,year\na,2000\nb,2001\n")
    write("folder/citations.csv", "citing,cited,creation\nb,a,2001\nz,a,2003\n")
    assert opened("folder").counts is None


@pytest.mark.parametrize("format_name", [None, "csv"])
def test_ones_own_links_under_the_names_of_an_export_are_read_as_ids(format_name):
    write("a.csv", "EID,Title,Year,References\ne1,A,2000,\ne2,B,2001,e1\ne3,C,2002,e1; e2\n")
    assert citebench.import_data("mine", format_name, "a.csv")["citations"] == 3


def test_counts_that_were_added_to_an_export_are_read():
    write("works.csv", "id,publication_year,authorships,2019,2020,2021\nW1,2018,,3,4,1\n")
    assert opened("works.csv").citation_counts().tolist() == [8]


@pytest.mark.parametrize(
    ("other", "message"),
    [("Crossref", r"b\.csv is a Lens export; .* is Crossref's"), ("iCite", "different ids")],
)
def test_exports_of_two_databases_are_refused(exports, other, message):
    save(other, "folder/other")
    with pytest.raises(CitebenchError, match=message):
        opened("folder")


def test_unknown_json_is_refused_with_its_keys():
    write("file.json", '{"papers": [{"key": 1}]}')
    with pytest.raises(CitebenchError, match="Its keys: 'key', 'papers'"):
        opened("file.json")


def test_the_format_wins_over_the_content():
    save("Crossref", "file")
    with pytest.raises(CitebenchError, match="As 's2ag': None of the files is a shard"):
        citebench.import_data("mine", "s2ag", "file")


def test_columns_cannot_be_mapped_in_json():
    save("Crossref", "file")
    with pytest.raises(CitebenchError, match="--column goes with tables"):
        citebench.import_data("mine", paths="file", columns={"id": "DOI"})
