from citebench.data.formats.hepth import parse_abstract

TEXT = (
    "---\n\\\\\nPaper: hep-th/0001001\nFrom: someone@example.org\n\n"
    "Title: Strings\n  and Branes\nAuthors: A. One (Here, and\n  There) and Bea Two\n"
    "Journal-ref: Nucl.Phys. B1999 (2001) 2000-2010\n\\\\\n  We study\nstrings.\n\\\\\n"
)


def test_an_abstract():
    assert parse_abstract("0001001", TEXT) == {
        "id": "0001001",
        "year": 2000,
        "title": "Strings and Branes",
        "abstract": "We study strings.",
        "authors": ["a one", "b two"],
        "venue": "nuclphysb",
        "venue_year": 2001,
    }


def test_a_journal_without_a_year_is_no_venue():
    in_press = TEXT.replace("B1999 (2001) 2000-2010", "B, in press")
    assert parse_abstract("9901001", in_press)["venue"] is None
