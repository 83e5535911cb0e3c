import numpy as np
import polars as pl
import pytest

import citebench
from citebench.kit.graph import timeline
from citebench.kit.graph.edges import number_distinct
from citebench.kit.graph.neighbourhood import shared_graph
from citebench.kit.graph.selection import Role, select
from citebench.kit.graph.snapshot import separate_subgraphs
from citebench.kit.graph.timeline import CITERS, REFERENCES, YearGraph
from citebench.testing.scenarios import tangled
from tests.literal.graphs import Year


def both(seed, year=2011):
    corpus = tangled(seed, 80)
    text = np.random.default_rng(seed).normal(size=(80, 3)).astype(np.float32)
    return YearGraph(corpus.cut(year), text), Year(corpus, year, text)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("caps", [(2, 1), (1, 30), (100, 20)])
def test_subgraphs_and_roles_follow_their_definition(seed, caps):
    graph, year = both(seed)
    members = select(graph, np.arange(80), *caps).members
    for target in range(80):
        own = members.take(np.array([target]))
        expected = {
            paper: (paper in year.references[target])
            + 2 * (paper in year.citers[target])
            + 4 * (paper == target)
            for paper in (year.subgraph(target, *caps) if target in year.years else ())
        }
        assert sorted(zip(own.src, own.values, strict=True)) == sorted(expected.items())


@pytest.mark.parametrize("seed", range(4))
def test_strengths_follow_their_definition(seed):
    graph, year = both(seed)
    for column, relation in enumerate((REFERENCES, CITERS)):
        edges = graph.edges[relation]
        expected = [
            year.strength(j, i, relation == CITERS)
            for j, i in zip(edges.src, edges.dst, strict=True)
        ]
        assert edges.values[:, column] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("sign", [-1, 1])
def test_papers_are_dropped_with_the_stated_chance(sign):
    graph, year = both(0)
    selection = select(graph, np.arange(20), 3, 1)
    members = selection.members
    chances = [
        year.drop_chances(year.subgraph(target, 3, 1), target, 0.1, sign) for target in range(20)
    ]
    chance = np.array(
        [
            chances[target].get(paper, 0)
            for paper, target in zip(members.src, members.dst, strict=True)
        ]
    )
    below, above = (
        selection.drop(0.1, np.full(20, sign), np.minimum(chance * f, 0.9999999))
        for f in (0.999, 1.001)
    )
    assert (below.roles == Role.TARGET).all()
    assert above.members.src.tolist() == members.src[chance < 1].tolist()


def test_metadata_vectors_are_the_same_with_and_without_a_table(monkeypatch):
    with_table = both(0)[0].vectors("author", np.array([3, 0, 3]))
    monkeypatch.setattr(timeline, "_MAX_TABLE_NUMBERS", 0)
    assert both(0)[0].vectors("author", np.array([3, 0, 3])) == pytest.approx(with_table)


@pytest.mark.parametrize("seed", range(5))
def test_keys_are_numbered_by_first_appearance(seed):
    keys = np.random.default_rng(seed).integers(300, size=seed * 200) << 8 * seed
    order = list(dict.fromkeys(keys))
    numbers, firsts = number_distinct(keys)
    assert (numbers.tolist(), keys[firsts].tolist()) == ([order.index(key) for key in keys], order)


def test_hubs_do_not_enlarge_a_batch():
    count = 50_001
    ids = pl.Series(range(count)).cast(pl.String)
    consortium = ";".join(f"author {number}" for number in range(3000))
    papers = pl.DataFrame(
        {
            "id": ids,
            "year": [2000] + [2001] * (count - 1),
            "authors": [consortium] + ["x"] * (count - 1),
        }
    )
    corpus = citebench.build_corpus(
        papers, pl.DataFrame({"citing": ids[1:]}).with_columns(cited=pl.lit("0"))
    )
    graph = YearGraph(corpus, np.ones((count, 2), np.float32))
    snapshot = separate_subgraphs(select(graph, np.array([0, 40_000]), 100, 20), 2)
    assert np.bincount(snapshot.owners).tolist() == [101, 22]
    assert len(snapshot.inputs["author"]) == timeline.MAX_AUTHORS + 1
    assert len(shared_graph(select(graph, np.array([0, 40_000]), 100), 2, 4).inputs["paper"]) == 102
