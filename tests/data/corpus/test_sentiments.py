"""The sequences that the task clusters, from a table of citing sentences."""

from pathlib import Path

import pytest

import citebench
from citebench import CitebenchError

CLEAN = """cited,citing,year,polarity
A,late,2003,n
A,x,2001,p
A,x,2001,o
A,x,2001,n
A,x,2001,p
A,torn,2002,p
A,torn,2002,n
A,mute,2002,o
"""


def read(text):
    Path("mine.csv").write_text(text, encoding="utf-8")
    return citebench.open_dataset("mine.csv", holds="sentiments").corpus


def test_the_five_measures():
    sentiments = read(CLEAN)
    assert sentiments.internal_sequences().select("citing", "flow", "count", "ratio").rows() == [
        ("x", [1, -1, 1], 1, 2 / 3),
        ("torn", [1, -1], 0, 0.5),
        ("late", [-1], -1, 0.0),
    ]
    assert sentiments.global_sequences().rows() == [("A", [2 / 3, 0.5, 0.0], 3, 0, 0, 0.5)]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: (
            "My labels\n\n" + text.replace(",", ";").replace("cited;citing", " Cited ;CITING")
        ),
        lambda text: (
            text.replace(",p\n", ",Positive\n")
            .replace(",n\n", ", NEG\n")
            .replace(",o\n", ",neutral\n")
        ),
        lambda text: (
            text.replace(",p\n", ",1.0\n")
            .replace(",n\n", ",-1\n")
            .replace(",o\n", ",0\n")
            .replace("2001", "2001-05-01")
        ),
    ],
)
def test_a_file_as_people_save_it(change):
    assert read(change(CLEAN)).fingerprint() == read(CLEAN).fingerprint()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,y,2001,mixed", "'mixed'"),
        ("A,y,,p", "year of paper 'y'"),
        ("A,x,2005,p", "more than one year"),
        (",y,2001,p", "no cited"),
    ],
)
def test_a_faulty_row_is_named(row, message):
    with pytest.raises(CitebenchError, match=message):
        read(CLEAN + row)


def test_athar_context_gives_the_papers_tables(real_data):
    sentiments = citebench.open_dataset("athar-context").corpus
    polarities = dict(sentiments.sentences["polarity"].value_counts().rows())
    assert polarities == {1: 279, -1: 406, 0: 2717}
    flows = {
        (cited, citing): flow
        for cited, citing, flow in sentiments.internal_sequences()
        .select("cited", "citing", "flow")
        .rows()
    }
    assert flows["P07-1033", "D08-1105"] == [1] * 8
    assert flows["A92-1018", "W98-1110"] == [-1] * 6
    assert flows["W02-1011", "P09-1028"] == [1, -1, 1, 1, -1]
    assert flows["J90-1003", "D08-1007"] == [1, -1, -1, -1, 1, -1, -1, 1, -1]
    sequences = dict(sentiments.global_sequences().select("id", "sequence").rows())
    table_3 = {
        "J93-1007": "0 0 1 .5 0 .3 0 0 0 1 0 0 1 0 0 0 .3 0 1 .5 .2 0 0 1 0",
        "J90-1003": ".5 0 .3 .5 0 1 0 .5 0 0 0 0 0 1 0 0 1 .5 0 0 0 .3 0 .4 1",
        "W05-0909": "0 1 .2 0 0 1 .4 .5 1 1 .7 1 1 1 .5 0 .25 1 1 0 .4 1 0 1 .7",
        "W04-1013": "1 1 0 1 .6 1 1 1 1 .2 1 1 .6 1 .6 1 0 1 0 1 0 .7 1 1 0",
    }
    for name, printed in table_3.items():
        # The paper prints one decimal, except for a quarter.
        rounded = [value if value == 0.25 else round(value, 1) for value in sequences[name]]
        assert rounded == [float(value) for value in printed.split()]
