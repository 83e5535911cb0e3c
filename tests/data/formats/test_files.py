import gzip
import json

import pytest

from citebench.data.formats import files
from tests.data.formats import library
from tests.data.sources import opened, write

TABLE = "id,year,references,title\na,2000,,{}\nb,2001,a,Counting lanterns from the shore\n"
WESTERN = "Muñoz and Lefèvre on the Müller effect"


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("utf-8", WESTERN),
        ("utf-8-sig", WESTERN),
        ("utf-16", WESTERN),
        ("utf-16-le", WESTERN),
        ("utf-16-be", WESTERN),
        ("cp1252", WESTERN),
        ("cp1251", "Приливный дрейф бумажных фонарей"),
    ],
)
def test_text_in_any_encoding(encoding, title):
    write("a.csv.gz", gzip.compress(TABLE.format(title).encode(encoding)))
    assert opened("a.csv.gz").papers["title"][0] == title


@pytest.mark.parametrize(("encoding", "warnings"), [("cp1252", 1), ("ascii", 0)])
def test_only_a_guessed_code_page_gets_a_warning(encoding, warnings, caplog):
    write("a.csv", TABLE.format(WESTERN).encode(encoding, errors="ignore"))
    opened("a.csv")
    assert caplog.text.count("is not Unicode") == warnings


@pytest.mark.parametrize("size", [10, TABLE.index("{") + 3], ids=["ASCII so far", "in a letter"])
def test_utf_8_is_told_wherever_the_sample_ends(size, monkeypatch):
    monkeypatch.setattr(files, "_BYTES_TO_TELL_AN_ENCODING", size)
    write("a.csv", TABLE.format("Muñoz"))
    assert opened("a.csv").papers["title"][0] == "Muñoz"


def test_json_as_powershell_saves_it():
    papers = library.library(0, size=4)
    text = json.dumps([library.crossref(paper) for paper in papers], ensure_ascii=False)
    write("works.json", text.encode("utf-16"))
    assert library.links_in(opened("works.json")) == library.links_of(papers)
