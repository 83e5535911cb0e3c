import gzip

import pytest

import citebench
from citebench import CitebenchError
from tests.data.sources import opened, work, write, write_lines


def import_works(source="data", **options):
    return citebench.import_data("mine", "openalex", source, **options)


@pytest.fixture
def snapshot():
    """Work 1 has an older copy, and work 7 was merged into it by way of work 8."""
    newer = [
        work(1, 2015, counts=[(2016, 3), (2024, 1)], title="New"),
        work(2, 2018, [7, 1]),
        work(3, 2019, [7], is_authors_truncated=True),
    ]
    older = [
        work(1, 2014, [2], "2023-01-01", [(2015, 8), (2016, 9)], title="Old"),
        work(7, 2015, updated="2023-01-01"),
    ]
    write_lines("data/works/updated_date=2024-03-01/part_0.gz", newer)
    write_lines("data/works/updated_date=2023-01-01/part_0.gz", older)
    write_lines("data/authors/part_0.gz", [{"id": "https://openalex.org/A1"}])
    write("data/works/manifest", "{}")
    merges = b"merge_date,id,merge_into_id\n2023-01-02,W7,W8\n2023-01-03,W8,W1\n"
    write("data/merged_ids/works/2023.csv.gz", gzip.compress(merges))


def test_the_newest_copy_wins_and_merges_are_followed(snapshot):
    report = import_works()
    assert report["dropped_records"] == {"repeated": 1, "merged into another": 1}
    assert report["notes"]["works whose authors OpenAlex cut at 100"] == 1
    corpus = opened()
    assert corpus.papers["title"][0] == "New"
    assert corpus.citations.rows() == [(1, 0, 2018), (2, 0, 2019)]
    assert corpus.counts.rows() == [(0, 2016, 3), (0, 2024, 1)]
    assert corpus.counted == (2016, 2024)
    assert corpus.last_full_year == 2023


def test_counts_can_be_left_out(snapshot):
    assert import_works(counts=False)["counted"] is None


def test_deleted_works_are_left_out(snapshot):
    write("data/works/deleted_ids.csv", "work_id,deleted_date\nW2,2026-08-01\nW404,2026-08-01\n")
    assert import_works()["dropped_records"]["deleted"] == 1
    assert opened().papers["id"].str.slice(-2).to_list() == ["W1", "W3"]
    assert opened().citations.rows() == [(1, 0, 2019)]


def test_works_of_the_expansion_pack_are_left_out():
    xpac = work(3, 2016, [1], counts=[(2020, 5)], is_xpac=True)
    write_lines("data/part.gz", [work(1, 2015), work(2, 2016, [1], is_xpac=False), xpac])
    assert import_works()["dropped_records"] == {"in OpenAlex's expansion pack (xpac)": 1}
    assert opened().citation_counts().tolist() == [1, 0]


def test_placeholder_authors_are_known_by_their_printed_names():
    def by(author_id, printed):
        author = {"id": f"https://openalex.org/{author_id}", "display_name": "Deleted Author"}
        return {"author": author, "raw_author_name": printed}

    first = work(1, 2015, authorships=[by("A9999999999", "Ann"), by("A7", "Bo")])
    second = work(2, 2016, [1], authorships=[by("A5317838346", "Cy"), by("A9999999999", None)])
    write_lines("data/part.gz", [first, second])
    import_works()
    assert opened().papers["authors"].to_list() == [["Ann", "https://openalex.org/A7"], ["Cy"]]


def test_an_older_export_ends_the_counts():
    older = work(2, 2015, updated="2021-05-01", counts=[(2020, 40), (2021, 9)])
    write_lines("data/part.gz", [work(1, 2015, counts=[(2016, 3)]), older])
    assert import_works()["last_full_year"] == 2020


@pytest.mark.parametrize(("counts", "counted"), [(True, (2016, 2024)), (False, None)])
def test_odd_records_decide_nothing(counts, counted):
    current = [
        work(number, 2022 + number % 3, [0], counts=[(2016, 1), (2023, 20)]) for number in range(30)
    ]
    stale = work(98, 2015, updated="2018-05-01", counts=[(2017, 40)])
    write_lines("data/part.gz", [*current, stale, work(99, 2025, counts=[(2135, 1)])])
    report = import_works(counts=counts)
    assert report["counted"] == counted
    assert report["last_full_year"] == 2023


def test_works_without_counts_among_others_are_refused():
    works = [work(1, 2015, counts=[(2016, 3)]), work(2, 2015, counts_by_year=None)]
    write_lines("data/part.gz", works)
    with pytest.raises(CitebenchError, match="but 1 have none"):
        import_works()
