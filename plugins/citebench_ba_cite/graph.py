"""The graph of each cohort, as it stood when its papers were born."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from citebench import Corpus, Floats, Ints
from citebench.kit.graph.neighbourhood import neighbourhood
from citebench.kit.graph.schema import AUTHOR, PAPER, VENUE, NodeKind, Relation, Schema
from citebench.kit.graph.snapshot import Block
from citebench.kit.graph.timeline import YearGraph
from citebench.kit.marks import Agents, marks_at_birth, topics

LAYERS = 2
# A paper's marks without the venue's, and with its year as Y.
FEATURES = ("R", "Q", "C", "H", "Y", "A1", "A2", "A3")
_YEAR_SCALE = 15
TOPIC = NodeKind("topic", topics())
# It has no citations: a new paper has no citers, and no other path of two steps ends with one.
SCHEMA = Schema(
    (AUTHOR, TOPIC, VENUE),
    citations=False,
    through_papers=((VENUE.name, AUTHOR.name), (AUTHOR.name, VENUE.name)),
)


def _both_ways(kind: NodeKind) -> tuple[Relation, Relation]:
    return (kind.name, PAPER), (PAPER, kind.name)


# The relations of the two stages, in the order of their weights.
WITHOUT_VENUES = (*_both_ways(AUTHOR), *_both_ways(TOPIC))
RELATIONS = (*WITHOUT_VENUES, *_both_ways(VENUE), *SCHEMA.through_papers)


@dataclass(frozen=True)
class Neighbourhood:
    """The `inputs` of each kind of node, targets first, and the `blocks` of the layers."""

    inputs: dict[str, Floats]
    blocks: list[Block]


class Cohorts:
    """The graphs of a `corpus`. Every paper keeps the marks that the `agents` gave it at birth.

    Its year is counted from the `reference_year`.
    """

    def __init__(self, corpus: Corpus, agents: Agents, reference_year: int) -> None:
        self._corpus = corpus
        self._agents = agents
        years = pl.Series((corpus.years - reference_year) / _YEAR_SCALE).cast(pl.Float32)
        self._marks = marks_at_birth(corpus, agents).with_columns(Y=years)
        self._graphs: dict[int, CohortGraph] = {}

    def graph(self, year: int) -> "CohortGraph":
        """The graph of the papers up to `year`."""
        if year not in self._graphs:
            cut = self._corpus.cut(year)
            venues = cut.papers["venue"].drop_nulls().unique(maintain_order=True).to_list()
            prestige = np.array(self._agents.prestige(venues, cut.cut(year - 1)))
            self._graphs[year] = CohortGraph(cut, self._marks.head(len(cut)), prestige)
        return self._graphs[year]


class CohortGraph:
    """The graph of a `cut`, with its papers' `marks` and its venues' `prestige` as inputs.

    Attributes
    ----------
    venue_scores
        The mark that each paper's venue had at its birth. Shape: (papers,).
    """

    def __init__(self, cut: Corpus, marks: pl.DataFrame, prestige: Floats) -> None:
        self.venue_scores = marks["V"].to_numpy()
        features = marks.select(FEATURES).to_numpy(order="c")
        self._graph = YearGraph(cut, features, SCHEMA)
        written = self._graph.edges[PAPER, AUTHOR.name].degrees.astype(np.float32)
        self._inputs = {
            PAPER: features,
            AUTHOR.name: (written / written.max(initial=1))[:, None],
            TOPIC.name: np.ones((self._graph.edges[PAPER, TOPIC.name].receivers, 1)),
            VENUE.name: prestige[:, None],
        }

    def around(self, targets: Ints, relations: tuple[Relation, ...], fanout: int) -> Neighbourhood:
        """All that reaches the `targets` along `relations`, from each node's `fanout` newest."""
        nodes, blocks = neighbourhood(self._graph, targets, LAYERS, fanout, relations)
        inputs = {kind: self._inputs[kind][rows].astype(np.float32) for kind, rows in nodes.items()}
        return Neighbourhood(inputs, blocks)
