import json

import pytest

import citebench
from citebench import CitebenchError
from tests.data.sources import opened, write

OLD = {"paperId": "a", "year": 2015}
NEW = {"paperId": "b", "year": 2017, "references": [{"paperId": "a"}, {"paperId": None}]}


@pytest.mark.parametrize(
    "answer",
    [
        {"total": 2, "data": [OLD, NEW]},
        {"authorId": "1", "papers": [OLD, NEW]},
        {"data": [{"citedPaper": OLD}, {"citingPaper": NEW}]},
        [OLD, None, NEW, None],
    ],
    ids=["search", "author", "links", "batch"],
)
def test_each_kind_of_answer(answer):
    write("answer.json", json.dumps(answer))
    corpus = opened("answer.json")
    assert corpus.citations.rows() == [(1, 0, 2017)]
    assert corpus.dropped.unknown_id == 1


def test_citations_without_years_are_links():
    papers = [OLD | {"citations": [{"paperId": "b"}]}, {"paperId": "b", "year": 2017}]
    write("answer.json", json.dumps(papers))
    corpus = opened("answer.json")
    assert corpus.citations.rows() == [(1, 0, 2017)]
    assert corpus.counts is None


def test_a_list_that_was_cut_short_is_never_counted():
    citations = [{"paperId": str(number), "year": 2020} for number in range(1000)]
    papers = [
        OLD | {"citations": citations, "citationCount": 1400},
        NEW | {"citations": citations[:3]},
    ]
    write("answer.json", json.dumps(papers))
    with pytest.raises(CitebenchError, match=r"1 have none.*cuts long lists.*--lookup"):
        opened("answer.json")
    assert citebench.import_data("mine", paths="answer.json", counts=False)["citations"] == 1
