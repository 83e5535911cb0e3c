import polars as pl
import pytest

import citebench
from citebench.data.formats.hepth import parse_abstract
from citebench.data.formats.names import author_keys


@pytest.mark.parametrize(
    ("name", "papers", "citations", "years"),
    [
        ("vispub", 3752, 18575, (1990, 2023)),
        ("hepth", 29555, 352768, (1992, 2003)),
        ("arxiv-1996", 49264, 145644, (1991, 1996)),
    ],
)
def test_sizes(real_data, name, papers, citations, years):
    facts = citebench.info(name)
    assert (facts["papers"], facts["citations"], (facts["first_year"], facts["last_year"])) == (
        papers,
        citations,
        years,
    )


@pytest.mark.parametrize(
    ("name", "sizes", "increments", "male", "log_r2"),
    [
        ("vispub", [3105, 2456, 649, 127], 5290, 0.3922, 0.2963),
        ("hepth", [18945, 10711, 8234, 2803], 96592, 0.6128, 0.3372),
    ],
)
def test_persistence_has_its_known_scores(real_data, name, sizes, increments, male, log_r2):
    result = citebench.run("impact", "persistence", name)
    assert [scores["n"] for scores in result.metrics.values()] == sizes
    assert pl.read_parquet(result.predictions)["truth"].sum() == increments
    assert (result.metrics["total"]["male"], result.metrics["total"]["log_r2"]) == pytest.approx(
        (male, log_r2), abs=5e-5
    )


@pytest.mark.parametrize(("name", "reference"), [("vispub", 0.280), ("hepth", 0.467)])
def test_trees_come_within_five_percent_of_the_reference(real_data, name, reference):
    assert citebench.run("impact", "trees", name).metrics["total"]["male"] < 1.05 * reference


def test_a_hepth_abstract():
    text = (
        "---\n\\\\\nPaper: hep-th/0001001\nFrom: someone@example.org\n\nTitle: Strings\n  and Branes\n"
        "Authors: A. One (Here, and\n  There) and Bea Two\nJournal-ref: Nucl.Phys. B1999 (2001) 2000-2010\n"
        "\\\\\n  We study\nstrings.\n\\\\\n"
    )
    assert parse_abstract("0001001", text) == {
        "id": "0001001",
        "year": 2000,
        "title": "Strings and Branes",
        "abstract": "We study strings.",
        "authors": ["a one", "b two"],
        "venue": "nuclphysb",
        "venue_year": 2001,
    }
    assert (
        parse_abstract("9901001", text.replace("B1999 (2001) 2000-2010", "B, in press"))["venue"]
        is None
    )


def test_spellings_of_a_name_meet():
    byline = r"J.M.M\"uller, Jos\'e M. M{\"u}ller, Jr. & José Müller (Lab (A), B)"
    assert author_keys(byline) == ["j muller"] * 3
