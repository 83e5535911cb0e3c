import polars as pl
import pytest

from citebench.data.corpus.people import clean_people
from tests.data.sources import opened

ADA, BRAM, CLEO = "Ada Quill", "Bram Marsh", "Cleo Okoro-Vale"


def names(*cells):
    return clean_people(pl.Series(cells)).to_list()


@pytest.mark.parametrize(
    "cell",
    [
        "Ada Quill; Bram Marsh; Cleo Okoro-Vale",
        "Ada Quill, Bram Marsh, Cleo Okoro-Vale",
        "Ada Quill,Bram Marsh,Cleo Okoro-Vale",
        "Ada Quill|Bram Marsh|Cleo Okoro-Vale",
        "Ada Quill and Bram Marsh and Cleo Okoro-Vale",
        "Ada Quill, Bram Marsh, and Cleo Okoro-Vale",
        "Ada Quill, Bram Marsh & Cleo Okoro-Vale et al.",
        "Ada\u00a0Quill,\u00a0Bram\u00a0Marsh\u00a0and\u00a0Cleo\u202fOkoro-Vale",
    ],
)
def test_a_team_however_it_is_joined(cell):
    assert names(cell, ADA, None) == [[ADA, BRAM, CLEO], [ADA], []]


@pytest.mark.parametrize("joiner", ["; ", ", ", " and ", ", & ", "|"])
@pytest.mark.parametrize(
    "team",
    [
        ["Quill, A.", "van der Marsh, B.-C.", "Vale, C"],
        ["Quill, Ada", "Marsh, Bram Jan", "Vale, Cleo"],
        ["Quill A.", "Marsh BC", "Vale C., Jr."],
    ],
    ids=lambda team: team[0],
)
def test_a_comma_inside_a_name_stays(team, joiner):
    assert names(joiner.join(team), team[0], team[1]) == [team, [team[0]], [team[1]]]


def test_lone_authors_with_the_surname_first_stay_whole():
    cells = ["Quill, Ada", "Marsh, B.", "García Márquez, Gabriel José"]
    assert names(*cells) == [[cell] for cell in cells]


@pytest.mark.parametrize(
    "others", [["Marsh, Vale", "Vale, Quill"], ["Marsh"], ["Tennick, Okoro and Vale"]]
)
def test_other_cells_show_that_two_words_are_two_surnames(others):
    assert names("Quill, Marsh", *others)[0] == ["Quill", "Marsh"]


def test_a_few_given_names_may_be_surnames_too():
    cells = ["Wang, Li", "Li, Wei", "Zhao, Min", "Anonymous"]
    assert names(*cells) == [[cell] for cell in cells]


def test_among_semicolons_an_organisation_stays_whole():
    office = "Office of Health, Safety and Ethics"
    assert names(f"{ADA}; {BRAM}", office) == [[ADA, BRAM], [office]]


def test_a_list_gets_plain_spaces_and_is_not_split():
    assert names(["Ada\u00a0Quill", "Marsh, Bram"]) == [[ADA, "Marsh, Bram"]]


def test_every_way_in_splits_teams(way_in):
    papers = pl.DataFrame({"id": ["a", "b"], "year": 2000, "authors": [f"{ADA}, {BRAM}", ADA]})
    corpus = way_in(papers=papers, citations=pl.DataFrame({"citing": "b", "cited": "a"}))
    assert corpus.papers["authors"].to_list() == [[ADA, BRAM], [ADA]]


@pytest.mark.parametrize("name", ["auth_And.csv", "auth_comma.csv"])
def test_the_reported_files(mirror, name):
    faults = mirror / "cases/faults"
    assert opened(faults / name).fingerprint() == opened(faults / "works.csv").fingerprint()


def test_a_scopus_overview(mirror):
    authors = opened(mirror / "cases/exports/overview-comma-authors.csv").papers["authors"]
    assert authors.explode().unique_counts().to_list() == [24] * 4


@pytest.mark.parametrize("joiner", [";", " and "])
def test_a_surname_of_several_words_keeps_its_given_names(joiner):
    team = ["García López, José Luis", "Pérez Ruiz, Ana María"]
    assert names(*team, *team, joiner.join(team)) == [team[:1], team[1:]] * 2 + [team]


def test_so_it_does_where_everyone_writes_alone():
    assert names("García López, José", "van der Berg, Ana") == [
        ["García López, José"],
        ["van der Berg, Ana"],
    ]
