from unittest import SkipTest

import pytest

import citebench
from citebench.kit.graph.export import dgl_graph, hetero_data


@pytest.mark.parametrize("check", citebench.plugin_checks("dgl-sage"), ids=str)
def test_checks(check):
    if check.name == "save_and_load":
        with pytest.raises(SkipTest):
            check()
    else:
        check()


def test_it_beats_persistence_on_demo():
    sage, baseline = (
        citebench.run("impact", name, split="valid", out=None)
        for name in ("dgl-sage", "persistence")
    )
    assert sage.metrics["total"]["male"] < baseline.metrics["total"]["male"]


def test_both_exports_hold_the_same_graph():
    cut = citebench.simulate(200).cut(2015)
    graph, data = dgl_graph(cut), hetero_data(cut)
    assert graph.nodes["paper"].data["x"].equal(data["paper"].x)
    for relation in data.edge_types:
        assert [end.tolist() for end in graph.edges(etype=relation)] == data[
            relation
        ].edge_index.tolist()
