import polars as pl
import pytest

from citebench.data.formats.vendors.scopus import split_references
from citebench.errors import CitebenchError
from tests.data.formats.vendors import exports

PAPERS = exports.invent(0, 6)


def with_first_row(**cells):
    return exports.as_csv([exports.scopus_row(PAPERS[0], 2022) | cells])


def batch(papers, funding_texts):
    """The lines of an export whose rows have this many cells of funding text."""
    rows = []
    for paper in papers:
        cells = list(exports.scopus_row(paper).items())
        place = [name for name, _ in cells].index("Funding Text 1")
        cells[place : place + 1] = [
            (f"Funding Text {n + 1}", "Paid.") for n in range(funding_texts)
        ]
        rows.append(dict(cells))
    return exports.as_csv(rows).splitlines()


@pytest.mark.parametrize(
    "references",
    [
        ["Quill A.; Marsh B.; Et al., Drift, Lanterns, (2015)", "Li D., Wicks, (2017)"],
        ["Quill A., Drift; and why it matters, Lanterns, (2015)", "The lantern act, (1990)"],
        ["Quill A., A page without a year", "Li D., Wicks, (2017)", "A last page"],
        ["Quill, A., Drift (2015) Lanterns, 3, pp. 1-2", "(2016) A report, , Leeds"],
        ["2-s2.0-1", "2-s2.0-2"],
    ],
)
def test_references_are_parted_where_they_end(references):
    cells = pl.Series([None, "; ".join(references), ""])
    assert split_references(cells).to_list() == [[], references, []]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Quill A., Marsh B.-C.", ["Quill A.", "Marsh B.-C."]),
        (
            "Quill, A., Jr., Marsh Jr., B.Yu., Li, D.",
            ["Quill, A., Jr.", "Marsh Jr., B.Yu.", "Li, D."],
        ),
        ("Quill, A.; Marsh, B.", ["Quill, A.", "Marsh, B."]),
        ("[No author name available]", []),
    ],
)
def test_authors(read, cell, names):
    assert read(with_first_row(Authors=cell))["authors"].to_list() == [names]


def test_full_names_bring_their_own_ids(read):
    cells = {"Author full names": "Quill, Ada (57200000001)", "Author(s) ID": "5.72E+10"}
    paper = read(with_first_row(**cells)).row(0, named=True)
    assert paper["authors"] == ["Quill, Ada"]
    assert paper["author_ids"] == ["57200000001"]


def test_an_id_that_a_spreadsheet_rounded_is_nobodys(read):
    assert read(with_first_row(**{"Author(s) ID": "5.72E+10"}))["author_ids"].to_list() == [[None]]


def test_a_users_column_is_kept_and_a_total_is_not(read):
    found = read(with_first_row(Department="Oil", Citations=3, Abstract="[No abstract available]"))
    assert found["department"].to_list() == ["Oil"]
    assert "citations" not in found.columns
    assert found["abstract"].to_list() == [None]


@pytest.mark.parametrize(("first", "second", "padding"), [(1, 3, ""), (2, 0, ""), (3, 1, ",,")])
def test_pasted_batches_are_realigned(read, first, second, padding):
    lines = batch(PAPERS[:3], first) + [line + padding for line in batch(PAPERS[3:], second)]
    found = read("\n".join(lines), linked=True)
    assert found["id"].to_list() == [paper.eid for paper in PAPERS]
    assert found["references"].list.len().to_list() == [0, 1, 2, 3, 3, 3]


def test_rows_that_are_shifted_otherwise_are_refused(read):
    with pytest.raises(CitebenchError, match="'Article' in its column EID"):
        read(with_first_row(EID="Article"))


def test_a_mapped_column_wins(read):
    text = exports.scopus_csv(PAPERS).replace("References", "Bibliography", 1)
    found = read(text, linked=True, columns={"references": "Bibliography"})
    assert found["references"].list.len().sum() == 12


@pytest.mark.parametrize(
    "translated",
    [
        ("年份", "文献标题", "来源出版物名称", "参考文献"),
        ("Год", "Название документа", "Название источника", "Пристатейные ссылки"),
    ],
)
def test_a_header_in_another_language(read, translated):
    names = dict(zip(("Year", "Title", "Source title", "References"), translated, strict=True))
    rows = [exports.scopus_row(paper).items() for paper in PAPERS]
    found = read(
        exports.as_csv([{names.get(name, name): cell for name, cell in row} for row in rows]),
        linked=True,
    )
    assert found["references"].list.len().sum() == 12


def test_an_export_without_authors_is_resolved_by_title(read):
    rows = [exports.scopus_row(paper, 2022) | {"Authors": ""} for paper in PAPERS]
    assert read(exports.as_csv(rows), linked=True)["references"].list.len().sum() == 12


def test_full_width_brackets_in_the_header(read):
    row = {"EID": "2-s2.0-1", "Title": "Drift", "Year": "2015", "Authors": "Quill A."}
    text = exports.as_csv([row | {"Author\uff08s\uff09 ID": "571"}])
    assert read(text)["author_ids"].to_list() == [["571"]]
