import pytest

import citebench
from citebench.data.formats.vendors.sources import split_line
from citebench.errors import CitebenchError
from tests.data.formats.vendors import exports
from tests.data.sources import opened, write

REPORT = """TOPIC: (lanterns)

"Title","Authors","Publication Year","Total Citations","Average per Year","2015","2016","2017"
"A reply to "Drift", by Quill","Marsh, Bram; Li, Dov","2015","7","2.33","1","2","4"
"Wicks","Marsh, Bram","2016","3","1.50","0","0","3"
"""


@pytest.mark.parametrize(
    ("line", "separator", "cells"),
    [
        ('"On "Drift"","2015"', ",", ['On "Drift"', "2015"]),
        ('""Slow", or not","","2015"', ",", ['"Slow", or not', "", "2015"]),
        ('"On ""Drift""",2015', ",", ['On "Drift"', "2015"]),
        ('"Slow" drift\t"Quill, A"\t', "\t", ['"Slow" drift', "Quill, A", ""]),
    ],
)
def test_quotes_whether_doubled_or_not(line, separator, cells):
    assert split_line(line, separator) == cells


def test_a_citation_report_gives_yearly_counts():
    write("savedrecs.txt", REPORT)
    citebench.import_data("mine", None, "savedrecs.txt")
    corpus = opened()
    assert corpus.papers["title"].to_list() == ['A reply to "Drift", by Quill', "Wicks"]
    assert corpus.counts["count"].sum() == 10


def test_a_report_is_not_mixed_with_records(read):
    with pytest.raises(CitebenchError, match=r"export0\.txt has yearly counts, and export1\.txt"):
        read(REPORT, exports.wos_plain(exports.invent(0, 2)))


@pytest.mark.parametrize("name", ["scopus", "wos", "ris", "bibtex"])
def test_a_file_of_another_format_is_refused(name):
    write("notes.txt", "Dear Ada\nThe lanterns have come\n")
    with pytest.raises(CitebenchError, match=r"notes\.txt"):
        citebench.import_data("mine", name, "notes.txt")


def test_a_broken_title_is_joined_and_a_note_is_not():
    noted = REPORT.replace('"Wicks"', 'Batch 2\n"Wicks and\nflames"')
    write("savedrecs.txt", noted)
    assert opened("savedrecs.txt").papers["title"][1] == "Wicks and flames"
