import zipfile
from pathlib import Path

import pytest

from citebench import CitebenchError
from citebench.data.formats import workbooks
from tests.data.formats.library import write_workbook
from tests.data.sources import opened, write

HEADER = ["id", "year", "references"]
ROWS = [HEADER, [12345678, 2000], [12345679, 2001, 12345678]]


def test_whole_numbers_are_ids_and_years():
    write_workbook("a.xlsx", Papers=ROWS)
    corpus = opened("a.xlsx")
    assert corpus.papers["id"].to_list() == ["12345678", "12345679"]
    assert corpus.citations.rows() == [(1, 0, 2001)]


def test_sheets_with_the_header_are_joined_and_the_others_named(caplog):
    write_workbook("a.xlsx", Cover=[["My search"]], First=ROWS, Second=[HEADER, [3, 2002]])
    assert len(opened("a.xlsx")) == 3
    assert "these sheets are not read: 'Cover'" in caplog.text


def test_text_that_is_named_as_a_workbook_is_text():
    write("a.xls", "id\tyear\treferences\na\t2000\t\nb\t2001\ta\n")
    assert len(opened("a.xls")) == 2


def test_a_workbook_beside_its_csv_is_left():
    write("folder/papers.csv", "id,year,references\na,2000,\nb,2001,a\n")
    write_workbook("folder/papers.xlsx", Papers=ROWS)
    assert opened("folder").papers["id"].to_list() == ["a", "b"]


def test_a_damaged_workbook_is_refused():
    write_workbook("a.xlsx", Papers=ROWS)
    write("a.xlsx", Path("a.xlsx").read_bytes()[:-100])
    with pytest.raises(CitebenchError, match="cannot be read as a workbook"):
        opened("a.xlsx")


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MB", 1)
    write_workbook("a.xlsx", Papers=ROWS)
    with zipfile.ZipFile("a.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(10**6))
    with pytest.raises(CitebenchError, match="unpacks to more than 1 MB"):
        opened("a.xlsx")


def test_a_text_counts_for_each_cell_that_shares_it(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MB", 1)
    write_workbook("a.xlsx", Papers=[["x" * 30_000] * 40])
    with pytest.raises(CitebenchError, match="unpacks to more than 1 MB"):
        opened("a.xlsx")


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_CELLS", 8)
    write_workbook("a.xlsx", Papers=ROWS)
    with pytest.raises(CitebenchError, match="more than 8 cells"):
        opened("a.xlsx")
