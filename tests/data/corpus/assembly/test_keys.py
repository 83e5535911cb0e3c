"""Papers that an export lists more than once."""

import pytest

import citebench
from citebench import CitebenchError
from tests.data.sources import opened, write

HEADER = "DOI,Title,Year,2018,2019,2020\n"
FIRST = f"{HEADER}10.1000/a,Tides,2018,1,5,2\n10.1000/b,Wicks,2018,0,3,0\n"


def imported(*contents):
    paths = [f"{number}.csv" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        write(path, content)
    return citebench.import_data("mine", paths=paths)


@pytest.mark.parametrize("contents", [(FIRST, FIRST), (FIRST + FIRST.removeprefix(HEADER),)])
def test_equal_copies_are_merged_without_a_remark(contents):
    report = imported(*contents)
    assert report["dropped_records"] == {"repeated": 2}
    assert report["remarks"] == []
    assert opened().citation_counts().tolist() == [8, 3]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_exports_the_higher_counts_are_kept_with_a_remark(order):
    later = f"{HEADER}10.1000/B,Wicks,2018,0,3,4\n"
    (remark,) = imported(*[FIRST, later][::order])["remarks"]
    assert "1 repeated paper differ in year, title or counts ('10.1000/b')" in remark
    assert opened().citation_counts().tolist() == [8, 7]


def test_two_records_of_one_export_keep_their_own_counts():
    report = imported(f"{FIRST}10.1000/b,Wicks: a reply,2019,0,1,1\n")
    assert opened().papers["id"].to_list() == ["10.1000/a", "10.1000/b", "10.1000/b (2)"]
    assert opened().citation_counts().tolist() == [8, 3, 2]
    assert list(report["notes"].values()) == [1]


def test_the_last_copy_is_kept_with_the_references_of_all():
    header = "Lens ID,Title,Publication Year,References\n"
    first = f"{header}0-1,A,2000,\n0-2,B,2001,\n0-3,C,2002,0-1\n"
    (remark,) = imported(first, f"{header}0-3,C,2003,0-2\n")["remarks"]
    assert "'0-3'" in remark
    assert opened().citations.rows() == [(2, 0, 2003), (2, 1, 2003)]


def test_an_id_of_ones_own_must_not_repeat():
    with pytest.raises(CitebenchError, match="Duplicate paper ids"):
        imported(FIRST.replace("DOI", "id"), FIRST.replace("DOI", "id"))
