import pytest

from citebench.data.formats.vendors import bibtex
from citebench.errors import CitebenchError
from tests.data.formats.vendors.exports import bibtex_entry

ENTRY = bibtex_entry("drift", {"title": "Drift", "year": 2015})


def test_an_entry_that_a_person_wrote(read):
    text = r"""@string{jls = "Journal of Lantern Studies"}
    @Article{key, TITLE = "50% of {DNA} in a fa\c{c}ade", journal = jls, date = {2015-03},
      author = {M{\"u}ller, Ada and {Oil and Wax Ltd} and others}, keywords = {tides, bays}}"""
    paper = read(text).row(0, named=True)
    assert paper["title"] == "50% of DNA in a façade"
    assert paper["authors"] == ["Müller, Ada", "Oil and Wax Ltd"]
    assert paper["venue"] == "Journal of Lantern Studies"
    assert paper["year"] == 2015
    assert paper["keywords"] == ["tides", "bays"]


def test_scopus_repeats_keys_and_fields(read):
    entry = "@ARTICLE{Quill Jr.2015104,106,\ntitle={%s},\nyear={2015},\nfund={A},\nfund={B},\n}\n"
    assert read(entry % "Drift" + entry % "Wicks")["title"].to_list() == ["Drift", "Wicks"]


def test_web_of_sciences_addresses_and_early_access(read):
    fields = {
        "Author": "Quill, Ada and Li, Dov",
        "Early Access Date": "{JAN 2021}",
        "Affiliation": "Li, D (Corresponding Author), Univ Oar, Wales.\n"
        "   Quill, Ada; Li, Dov, Univ Wick, England.",
    }
    paper = read(bibtex_entry(" WOS:0001", fields)).row(0, named=True)
    assert paper["year"] == 2021
    assert paper["addresses"] == ["Univ Oar, Wales.", "Univ Wick, England."]


def test_a_broken_entry_is_named_or_skipped(read):
    text = ENTRY + "@article{cut,\ntitle = {Wi"
    with pytest.raises(CitebenchError, match=r"line 5.*cut short"):
        read(text)
    assert read(text, skip_broken=True)["title"].to_list() == ["Drift"]


def test_too_large_a_file_is_refused(read, monkeypatch):
    monkeypatch.setattr(bibtex, "MAX_FILE_CHARACTERS", 10)
    with pytest.raises(CitebenchError, match="the most for BibTeX"):
        read(ENTRY)
