import pytest

from citebench.kit.ranking import VenueRanking

CORE = """CORE 2023
Title;Acronym;Rank
International Conference on Machine Learning;ICML;A*
Graph Drawing;GD;b
Physical Review A;;C
Local;LOC;National
"""
CCF = "name,rank\nICML,CCF-A\nGD,CCF C\n"


@pytest.mark.parametrize(
    ("table", "venue", "mark"),
    [
        (CORE, "icml", 5),
        (CORE, "ICMI", None),
        (CORE, "Internatonal conference on machine learning", 5),
        (CORE, "GD", 3),
        (CORE, "Local", 1),
        (CORE, "Physical Review D", None),
        (CCF, "ICML", 5),
        (CCF, "GD", 3),
    ],
    ids=lambda value: str(value)[:4],
)
def test_names_match_exactly_or_very_nearly(tmp_path, table, venue, mark):
    (tmp_path / "ranks.csv").write_text(table, encoding="utf-8")
    assert VenueRanking.read(tmp_path / "ranks.csv").mark(venue) == mark
