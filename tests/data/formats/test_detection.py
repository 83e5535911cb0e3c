import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest

import citebench
from citebench import FormatSpec, Signature
from citebench.data.formats.detection import recognize
from citebench.kit import Batch
from tests.data.sources import opened, write


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("My search\n\nLENS ID;title\n1;a\n", "lens"),
        ("Cites,Authors,Title,CitesPerYear\n", "publish-or-perish"),
        ('"Document Title",Authors,Article Citation Count\n', "ieee"),
        ("# From\tTo\n1\t2\n\n3\t2\n", "edges"),
        ('[null, {"paperId": "a"}]', "s2ag"),
        ('{"corpusid": 1, "year": 2000}\n', "s2ag"),
        ("2\n#*A title\n#index1\n", "aminer"),
        ('<?xml version="1.0"?>\n<TEI xmlns="x">', "tei"),
        # The words of an abstract are keys too.
        (
            '{"id": "https://openalex.org/W1", "publication_year": 2000, '
            '"abstract_inverted_index": {"DOI": [0], "issued": [1], "pmid": [2]}}',
            "openalex",
        ),
    ],
)
def test_the_content_tells_the_format(content, name):
    write("file", content)
    assert recognize(Path("file")).spec.name == name


@pytest.mark.parametrize(
    "content",
    ["", "id,year\na,2000\n", "Q1 2024\nid,year\n", 'id,year,title\na,2000,"On\n#index <TEI >"\n'],
)
def test_a_plain_table_shows_no_signature(content):
    write("file", content)
    assert recognize(Path("file")) is None


def test_a_data_frame_is_recognised_by_its_columns():
    assert recognize(pd.DataFrame({"Lens ID": ["1"], "Title": ["a"]})).spec.name == "lens"


def test_a_changed_file_is_looked_at_again():
    write("file", "Lens ID,Title\n")
    recognize(Path("file"))
    write("file", "id,year\n")
    assert recognize(Path("file")) is None


@pytest.fixture
def shelves(register, monkeypatch):
    """A plugin's format, whose reader finds two papers in any file."""

    def read(paths, reading):
        yield Batch(pl.DataFrame({"id": ["x", "y"], "year": 2000, "references": ["", "x"]}))

    monkeypatch.setitem(sys.modules, "shelf_plugin", SimpleNamespace(read=read))
    signatures = [Signature("a shelf list", columns=["Shelf", "DOI"])]
    register(
        "formats", FormatSpec("shelf", "shelf_plugin:read", streams=True, signatures=signatures)
    )
    write("books.csv", "Shelf,DOI,Year,References\n1,a,2000,\n1,b,2001,a\n")


def test_a_plugins_format_is_recognised(shelves):
    assert opened("books.csv").papers["id"].to_list() == ["x", "y"]


def test_the_format_of_plain_tables_wins_over_a_plugins(shelves):
    citebench.import_data("mine", "csv", "books.csv")
    assert opened().papers["id"].to_list() == ["a", "b"]


@pytest.mark.parametrize("conditions", [{}, {"columns": "DOI"}])
def test_a_signature_that_any_file_would_show_is_refused(conditions):
    with pytest.raises(ValueError, match="needs a list of columns"):
        Signature("anything", **conditions)


@pytest.mark.slow
def test_recognising_imports_no_reader():
    write("file", '{"DOI": "10.1000/a", "issued": {"date-parts": [[2000]]}}')
    program = (
        "import sys, pathlib; from citebench.data.formats.detection import recognize; "
        "print(recognize(pathlib.Path('file')).spec.target.partition(':')[0] in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert done.stdout.strip() == b"False"
