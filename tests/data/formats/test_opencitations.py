import json

import pytest

from citebench import CitebenchError
from tests.data.sources import opened, write

META = (
    "id,title,author,pub_date,venue\n"
    'omid:br/1 doi:10.1000/A pmid:7,Tides,"Quill, Ada [omid:ra/1]",2015-03,Lanterns [issn:1-2]\n'
    "omid:br/2,Wicks,,2017,\n"
)
HEADER = "oci,citing,cited,creation,timespan\n"


def test_citations_from_outside_give_yearly_counts():
    write("folder/meta.csv", META)
    rows = [
        ",omid:br/2,doi:10.1000/a,2017,",
        ",omid:br/2,omid:br/1,2017,",
        ",omid:br/8,pmid:7,2017-05,",
        ",omid:br/9,omid:br/1 doi:10.1000/a,2020-01-02,",
        ",omid:br/9,omid:br/5,2020-01-02,",
    ]
    write("folder/index.csv", HEADER + "\n".join(rows))
    corpus = opened("folder")
    assert corpus.papers.select("id", "authors", "venue").row(0) == (
        "10.1000/a",
        ["Quill, Ada"],
        "Lanterns",
    )
    assert corpus.citations.rows() == [(1, 0, 2017)]
    assert corpus.counts.rows() == [(0, 2017, 2), (0, 2020, 1)]
    assert corpus.counted == (2015, 2020)


@pytest.mark.parametrize(
    ("creation", "timespan", "year"),
    [
        ("2018", "P3Y", 2015),
        ("2018-02", "P2Y1M", 2016),
        ("2018-02", "P2Y2M", 2015),
        ("2018-01-05", "P0Y0M4D", 2018),
        ("2018-01-05", "P0Y0M5D", 2017),
        ("2017-12", "-P0Y1M", 2018),
    ],
)
def test_without_papers_the_timespan_dates_the_cited_ones(creation, timespan, year):
    later = ",10.1000/c,10.1000/a,2020,"
    write("index.csv", f"{HEADER},10.1000/b,10.1000/a,{creation},{timespan}\n{later}\n")
    assert opened("index.csv").papers.select("id", "year").rows() == [("10.1000/a", year)]


def test_the_first_api_names_its_index_in_each_value():
    values = {"citing": "10.1000/b", "cited": "10.1000/a", "creation": "2018", "timespan": "P3Y"}
    write("index.json", json.dumps([{name: f"coci => {each}" for name, each in values.items()}]))
    assert opened("index.json").counts.rows() == [(0, 2018, 1)]


def test_undated_citations_need_a_table_of_papers():
    write("index.csv", f"{HEADER},10.1000/b,10.1000/a,,\n")
    with pytest.raises(CitebenchError, match="Add a table with each paper's id and year"):
        opened("index.csv")
