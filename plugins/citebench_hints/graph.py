"""The neighbours of some targets, and what surrounds those neighbours in each year of a window."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from citebench import Floats, Ints
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.neighbourhood import around
from citebench.kit.graph.schema import AUTHOR, PAPER, REFERENCES, VENUE, NodeKind, Schema
from citebench.kit.graph.snapshot import Block
from citebench.kit.graph.timeline import COUNT_FEATURES, YearGraph
from citebench_hints.settings import HintsSettings

LAYERS = 2
SCHEMA = Schema((AUTHOR, VENUE, NodeKind("keyword", pl.col("keywords"))))


@dataclass(frozen=True)
class Year:
    """One year's graph around the targets' neighbours. Each dict has an entry for each kind.

    Attributes
    ----------
    inputs
        The vectors of the nodes that are read. The neighbours that exist by then come first.
    blocks
        The messages of each layer.
    links
        The targets receive from those neighbours.
    neighbours
        The numbers of those neighbours in the targets' own graph, which every year shares.
    size
        How many nodes of all kinds the whole graph has.
    """

    inputs: dict[str, Floats]
    blocks: list[Block]
    links: dict[str, Edges]
    neighbours: dict[str, Ints]
    size: int


def input_widths(text_width: int, *, counts: bool) -> dict[str, int]:
    """The width of each kind's inputs, for text of this `text_width`, with or without `counts`."""
    extra = dict.fromkeys(SCHEMA.metadata, 1) | {PAPER: COUNT_FEATURES}
    return {kind: text_width + (extra[kind] if counts else 0) for kind in SCHEMA.kinds}


def read_year(past: YearGraph, own: YearGraph, targets: Ints, settings: HintsSettings) -> Year:
    """What a `past` graph has of the neighbours that the `targets` have in their `own` graph.

    The `settings` cap the references and the fanout.
    """
    centres, links = {}, {}
    neighbours: dict[str, Ints] = {}
    for kind in SCHEMA.kinds:
        linked = own.edges[REFERENCES if kind == PAPER else (kind, PAPER)].take(targets)
        linked = linked.keep(_numbers_then(past, own, kind, linked.src) >= 0)
        if kind == PAPER:
            linked = linked.take(np.arange(len(targets)), settings.references)
        numbers, firsts = number_distinct(linked.src)
        links[kind] = linked.with_senders(numbers, len(firsts))
        neighbours[kind] = linked.src[firsts]
        centres[kind] = _numbers_then(past, own, kind, neighbours[kind])
    nodes, blocks = around(past, centres, LAYERS, settings.fanout, SCHEMA.relations)
    inputs = {kind: _vectors(past, kind, nodes[kind], counts=settings.counts) for kind in nodes}
    size = sum(_count_of(past, kind) for kind in SCHEMA.kinds)
    return Year(inputs, blocks, links, neighbours, size)


def _count_of(graph: YearGraph, kind: str) -> int:
    return len(graph) if kind == PAPER else graph.edges[PAPER, kind].receivers


def _numbers_then(past: YearGraph, own: YearGraph, kind: str, nodes: Ints) -> Ints:
    """The numbers in a `past` graph of some `nodes` of the `own` one; -1 for any that it lacks."""
    if kind != VENUE.name:
        return np.where(nodes < _count_of(past, kind), nodes, -1)
    # A venue that becomes known late shifts the others' numbers, so each is found by a paper.
    papers = past.edges[PAPER, kind]
    venues = own.edges[kind, PAPER].take(papers.src[papers.ptr[:-1]])
    numbers = np.full(venues.senders, -1)
    numbers[venues.src] = venues.dst
    return numbers[nodes]


def _vectors(graph: YearGraph, kind: str, nodes: Ints, *, counts: bool) -> Floats:
    text = graph.vectors(kind, nodes)
    if not counts:
        return text
    if kind == PAPER:
        return np.hstack([text, graph.count_features(nodes)])
    starts = graph.edges[PAPER, kind].ptr
    papers = starts[nodes + 1] - starts[nodes]
    return np.column_stack([text, np.log1p(papers, dtype=np.float32)])
