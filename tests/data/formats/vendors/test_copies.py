import polars as pl
import pytest

from citebench.data.formats.vendors.copies import with_papers

RECORD = {
    "id": "a",
    "doi": "10.5555/1",
    "title": "Tidal drift of paper lanterns in shallow bays",
    "year": 2015,
    "surname": "quill",
    "volume": "3",
    "page": "11",
    "vendor": "Scopus",
    "times_cited": 1,
}
OTHER_TITLE = "Wick length and the colour of floating flames"


def papers_of(*changes):
    records = pl.DataFrame([RECORD, *(RECORD | change for change in changes)])
    return with_papers(records.with_row_index("row"))["paper"].to_list()


@pytest.mark.parametrize(
    "change",
    [
        {"doi": None, "title": OTHER_TITLE},
        {"id": "b", "year": 2016, "page": None, "title": "Tidal drift of paper lanterns"},
        {"id": "b", "title": "Dérive des lanternes"},
        {"id": "b", "doi": None, "vendor": "Web of Science"},
    ],
)
def test_copies_are_one_paper(change):
    assert papers_of(change) == [1, 1]


@pytest.mark.parametrize(
    "change",
    [
        {"id": "b", "title": OTHER_TITLE, "page": "40"},
        {"id": "b", "doi": None},
        {"id": "b", "doi": "10.5555/2", "vendor": "Web of Science"},
        {"id": "b", "doi": None, "vendor": "Web of Science", "surname": "marsh"},
    ],
)
def test_chapters_with_one_doi_and_papers_with_one_title_stay_apart(change):
    assert papers_of(change) == [0, 1]


def test_the_best_copy_has_a_volume_and_then_most_citations():
    assert papers_of({"times_cited": 0}, {"volume": None, "times_cited": 9}) == [0, 0, 0]
