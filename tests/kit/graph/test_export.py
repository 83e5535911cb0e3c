import numpy as np
import polars as pl
import pytest

import citebench
from citebench.kit.graph.export import hetero_data, snapshots
from citebench.testing.corpora import tables, tangled

YEARS = {"test_year": 2009, "horizon": 2}


@pytest.fixture(scope="module")
def cut():
    return tangled(0).cut(2009)


def dated_pairs(graph, relation, ids):
    store = graph[relation]
    edges = zip(store.edge_index.T.tolist(), store.edge_year.tolist(), strict=True)
    return {(ids[citing], ids[cited], year) for (citing, cited), year in edges}


def test_it_is_a_valid_graph(cut):
    assert hetero_data(cut).validate()


def test_a_citation_is_dated_by_its_later_paper(cut):
    years = dict(cut.papers.select("id", "year").rows())
    expected = {(a, b, max(years[a], years[b])) for a, b in tables(cut)[1].rows()}
    assert dated_pairs(hetero_data(cut), "cites", cut.papers["id"]) == expected


def test_every_relation_has_its_reverse(cut):
    graph = hetero_data(cut)
    assert graph["cited_by"].edge_index.equal(graph["cites"].edge_index.flip(0))


def test_there_is_an_edge_for_each_author_of_each_paper(cut):
    graph = hetero_data(cut)
    assert graph["writes"].num_edges == cut.papers["authors"].list.len().sum()


def test_a_venue_is_dated_by_the_year_in_which_it_became_known(cut):
    graph, known = hetero_data(cut), cut.papers.drop_nulls("venue")
    first_years = known.group_by("venue", maintain_order=True).agg(pl.col("venue_year").min())
    assert graph["published_in"].edge_year.tolist() == known["venue_year"].to_list()
    assert graph["venue"].year.tolist() == first_years["venue_year"].to_list()


def test_the_second_feature_is_the_citations_so_far(cut):
    cited = tables(cut)[1]["cited"].to_list()
    counts = [cited.count(paper) for paper in cut.papers["id"]]
    assert hetero_data(cut)["paper"].x[:, 1].expm1().tolist() == pytest.approx(counts, abs=1e-3)


@pytest.mark.parametrize("task", ["impact", "sequence", "cold-start"])
def test_examples_give_labels_to_their_targets_alone(task):
    examples = citebench.task(task, tangled(0, 150), **YEARS).training.examples()
    papers = hetero_data(examples)["paper"]
    assert papers.mask.nonzero()[:, 0].tolist() == examples.rows.tolist()
    assert papers.y[papers.mask].tolist() == examples.labels.tolist()
    assert papers.y[~papers.mask].isnan().all()


def test_a_query_gives_no_labels():
    (query,) = citebench.task("impact", tangled(0, 150), **YEARS).queries
    assert "y" not in hetero_data(query)["paper"]


@pytest.mark.parametrize("back", range(5))
def test_a_snapshot_is_the_graph_of_that_years_cut(cut, back):
    snapshot, earlier = snapshots(cut, 5)[-1 - back], cut.cut(2009 - back)
    graph, ids = hetero_data(earlier), cut.papers["id"]
    assert dated_pairs(snapshot, "cites", ids) == dated_pairs(graph, "cites", ids)
    assert snapshot["paper"].x[: len(earlier)].equal(graph["paper"].x)
    assert not snapshot["paper"].x[len(earlier) :].any()
    for kind in graph.node_types:
        assert snapshot[kind].present.sum() == graph[kind].num_nodes
    for relation in graph.edge_types:
        assert snapshot[relation].num_edges == graph[relation].num_edges


def test_snapshots_number_their_nodes_alike(cut):
    first, *_, last = snapshots(cut, 4)
    for relation in last.edge_types:
        pairs = [set(map(tuple, each[relation].edge_index.T.tolist())) for each in (first, last)]
        assert pairs[0] <= pairs[1]
    assert first["venue"].num_nodes == last["venue"].num_nodes


def test_a_snapshot_has_no_text_of_a_later_paper(cut):
    first = snapshots(cut, 4, np.ones((len(cut), 3)))[0]
    assert first["paper"].text[:, 0].tolist() == (cut.years <= 2006).tolist()


def test_text_of_another_cut_is_refused(cut):
    with pytest.raises(citebench.CitebenchError, match=r"shape \(5, 3\)"):
        hetero_data(cut, np.ones((5, 3)))
