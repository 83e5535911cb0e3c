import numpy as np
import polars as pl
import pytest

import citebench
from citebench.kit.graph.model import select_each, take_each
from citebench.kit.graph.neighbourhood import shared_graph
from citebench.kit.graph.schema import MAX_AUTHORS
from citebench.kit.graph.selection import Role, select
from citebench.kit.graph.snapshot import separate_subgraphs
from citebench.kit.graph.timeline import YearGraph
from tests.literal.compare import graph_and_literal_year


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("caps", [(2, 1), (1, 30), (100, 20)])
def test_subgraphs_and_roles_follow_their_definition(seed, caps):
    graph, year = graph_and_literal_year(seed)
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


@pytest.mark.parametrize("sign", [-1, 1])
def test_papers_are_dropped_with_the_stated_chance(sign):
    graph, year = graph_and_literal_year(0)
    selection = select(graph, np.arange(20), 3, 1)
    members = selection.members
    chances = [
        year.drop_chances(year.subgraph(target, 3, 1), target, 0.1, sign) for target in range(20)
    ]
    pairs = zip(members.src, members.dst, strict=True)
    chance = np.array([chances[target].get(paper, 0) for paper, target in pairs])
    below, above = (
        selection.drop(0.1, np.full(20, sign), np.minimum(chance * f, 0.9999999))
        for f in (0.999, 1.001)
    )
    assert (below.roles == Role.TARGET).all()
    assert above.members.src.tolist() == members.src[chance < 1].tolist()


def test_taking_targets_of_a_selection_equals_selecting_them():
    graph, _ = graph_and_literal_year(0)
    (whole,) = select_each([graph], np.array([3, 79, 40]), 3, 1)
    taken, selected = (
        whole.take(np.array([2, 1, 0, 2])),
        select(graph, np.array([40, 79, 3, 40]), 3, 1),
    )
    for name in ("ptr", "src", "values"):
        assert np.array_equal(getattr(taken.members, name), getattr(selected.members, name)), name
    assert take_each([whole, None], np.array([1])) == [None, None]


def test_hubs_do_not_enlarge_a_batch():
    count = 50_001
    ids = pl.Series(range(count)).cast(pl.String)
    consortium = ";".join(f"author {number}" for number in range(3000))
    years, authors = [2000] + [2001] * (count - 1), [consortium] + ["x"] * (count - 1)
    papers = pl.DataFrame({"id": ids, "year": years, "authors": authors})
    citations = pl.DataFrame({"citing": ids[1:]}).with_columns(cited=pl.lit("0"))
    corpus = citebench.build_corpus(papers, citations, last_full_year=2001)
    graph = YearGraph(corpus, np.ones((count, 2), np.float32))
    snapshot = separate_subgraphs(select(graph, np.array([0, 40_000]), 100, 20), 2)
    assert np.bincount(snapshot.owners).tolist() == [101, 22]
    assert len(snapshot.inputs["author"]) == MAX_AUTHORS + 1
    assert len(shared_graph(select(graph, np.array([0, 40_000]), 100), 2, 4).inputs["paper"]) == 102
