import pytest

from tests.data.formats.vendors import exports


def tabs(**cells):
    cells = {"PT": "J", "AU": "Quill, A", "TI": "Drift", "PY": "2015", "UT": "WOS:1"} | cells
    return "\t".join(cells) + "\n" + "\t".join(cells.values())


@pytest.mark.parametrize("writer", [exports.wos_plain, exports.wos_tabs])
def test_places_and_full_names(read, writer):
    papers = exports.invent(0, 2)
    paper = read(writer(papers)).row(0, named=True)
    assert paper["id"] == papers[0].ut
    assert paper["authors"] == papers[0].names("{surname}, {given}")
    assert paper["affiliations"] == ["University of Wick"]
    assert paper["addresses"] == ["Univ Wick, Dept Oil, Leeds LS2 9JT, England."]
    assert paper["keywords"] == []


@pytest.mark.parametrize("early", [{"EY": "2021"}, {"EA": "NOV 2021"}, {"EA": "Nov-21"}])
def test_early_access_gives_the_year(read, early):
    assert read(tabs(PY="", **early))["year"].to_list() == [2021]


def test_an_address_behind_a_name_is_left_out(read):
    assert read(tabs(AU="Quill, A (ada@example.org)"))["authors"].to_list() == [["Quill, A"]]


def test_volumes_and_pages_that_pandas_saved_as_decimals(read):
    citing = tabs(UT="WOS:2", TI="Wicks", CR="Quill A, 2015, J LANTERN STUD, V3, P11")
    found = read(tabs(VL="3.0", BP="11.0"), citing, linked=True)
    assert found["references"].to_list() == [[], ["WOS:1"]]


@pytest.mark.parametrize("end", ["", "\t"], ids=["", "trailing tab"])
@pytest.mark.parametrize("title", ["Tidal\ndrift of lanterns", "Tidal\ndrift\n\nof lanterns"])
def test_a_line_break_in_a_cell_loses_nothing(read, title, end):
    found = read(f"{tabs(TI=title)}{end}\nJ\tLi, D\tWicks\t2016\tWOS:2{end}\n")
    assert found["title"].to_list() == ["Tidal drift of lanterns", "Wicks"]
    assert found["id"].to_list() == ["WOS:1", "WOS:2"]


def test_a_row_without_its_empty_last_cells_does_not_take_in_the_next(read):
    rows = ["PT\tTI\tPY\tUT\tDI", "J\tDrift\t2015\tWOS:1", "J\tWicks\t2016\tWOS:2"]
    assert read("\n".join(rows))["id"].to_list() == ["WOS:1", "WOS:2"]
