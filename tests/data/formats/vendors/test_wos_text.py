import pytest

from citebench.data.formats.vendors import wos_text
from citebench.errors import CitebenchError
from tests.data.formats.vendors import exports
from tests.data.sources import write

PAPERS = exports.invent(0, 4)
TEXT = exports.wos_plain(PAPERS)
RECORD = "PT J\nTI Drift\nPY 2015\nER\n"


def test_blocks_end_with_records(read, monkeypatch):
    whole = read(TEXT, linked=True)
    monkeypatch.setattr(wos_text, "BLOCK_CHARACTERS", 3000)
    assert read(TEXT, linked=True).equals(whole)


def test_files_that_were_joined(read):
    text = exports.wos_plain(PAPERS[:2]) + "\ufeff" + exports.wos_plain(PAPERS[2:])
    assert read(text)["id"].to_list() == [paper.ut for paper in PAPERS]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (RECORD + "PT J\nTI Cut", "line 6.*cut short"),
        ("PT J\nTI Cut\n" + RECORD, "line 2.*cut short"),
        (RECORD + "PT J\nTI Wicks\nand flames\nER\n", "line 7.*no tag"),
    ],
)
def test_a_broken_record_is_named_or_skipped(read, text, fault):
    with pytest.raises(CitebenchError, match=fault):
        read(text)
    assert read(text, skip_broken=True)["title"].to_list() == ["Drift"]


def test_a_record_without_end_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(wos_text, "BLOCK_CHARACTERS", 100)
    monkeypatch.setattr(wos_text, "MAX_RECORD_CHARACTERS", 100)
    write("long.txt", RECORD + "PT J\nAB " + "a" * 1000)
    with pytest.raises(CitebenchError, match="line 5, begins a record that does not end"):
        list(wos_text.records(tmp_path / "long.txt", skip_broken=True))
