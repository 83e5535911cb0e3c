import numpy as np
import polars as pl
import pytest

import citebench
from citebench.kit.graph import timeline
from citebench.kit.graph.schema import AUTHOR, CITERS, PAPER, REFERENCES, NodeKind, Schema
from citebench.kit.graph.selection import select
from citebench.kit.graph.snapshot import separate_subgraphs
from citebench.kit.graph.timeline import YearGraph
from tests.literal.compare import graph_and_literal_year

KEYWORD = NodeKind("keyword", pl.col("keywords"))


@pytest.fixture
def corpus():
    papers = {
        "id": list("abc"),
        "year": [2000, 2000, 2001],
        "authors": ["X", "X;Y", "Y"],
        "keywords": ["graphs", "graphs;maps", "trees"],
    }
    citations = pl.DataFrame({"citing": ["c"], "cited": ["a"]})
    return citebench.build_corpus(pl.DataFrame(papers), citations, last_full_year=2001)


def senders_of_each(edges):
    return [senders.tolist() for senders in np.split(edges.src, edges.ptr[1:-1])]


@pytest.mark.parametrize(
    ("citations", "relation", "expected"),
    [
        (True, ("keyword", PAPER), [[0], [0, 1], [2]]),
        (True, (PAPER, "keyword"), [[0, 1], [1], [2]]),
        (False, (PAPER, "keyword"), [[1, 0], [1], [2]]),
        (False, ("keyword", "author"), [[0, 1, 0], [2, 0, 1]]),
    ],
)
def test_the_relations_of_a_schema_by_hand(corpus, citations, relation, expected):
    schema = Schema((AUTHOR, KEYWORD), citations, through_papers=(("keyword", "author"),))
    graph = YearGraph(corpus, np.eye(3, dtype=np.float32), schema)
    assert set(graph.edges) == set(schema.relations)
    assert senders_of_each(graph.edges[relation]) == expected


def test_a_subgraph_has_the_kinds_of_its_schema(corpus):
    graph = YearGraph(corpus, np.eye(3, dtype=np.float32), Schema((KEYWORD,)))
    inputs = separate_subgraphs(select(graph, np.array([2]), 5), 2).inputs
    nodes = {kind: rows.tolist() for kind, rows in inputs.items()}
    assert nodes == {PAPER: [2, 0], "keyword": [2, 0]}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("column", "relation"), list(enumerate((REFERENCES, CITERS))))
def test_strengths_follow_their_definition(seed, column, relation):
    graph, year = graph_and_literal_year(seed)
    edges = graph.edges[relation]
    pairs = zip(edges.src, edges.dst, strict=True)
    expected = [year.strength(j, i, relation == CITERS) for j, i in pairs]
    assert edges.values[:, column] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("room", [0, 100])
def test_a_nodes_vector_is_the_mean_of_its_papers_with_or_without_a_table(
    corpus, monkeypatch, room
):
    monkeypatch.setattr(timeline, "_MAX_TABLE_NUMBERS", room)
    vectors = YearGraph(corpus, np.eye(3, dtype=np.float32)).vectors("author", np.array([1, 0]))
    assert vectors.tolist() == [[0, 0.5, 0.5], [0.5, 0.5, 0]]
