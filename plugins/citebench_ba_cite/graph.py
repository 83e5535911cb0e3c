"""The graph of each cohort, as it stood when its papers were born."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from citebench import Corpus, Floats, Ints
from citebench.kit.graph.edges import Edges
from citebench.kit.graph.neighbourhood import neighbourhood
from citebench.kit.graph.snapshot import Block
from citebench.kit.graph.timeline import MAX_AUTHORS, PAPER, Relation
from citebench.kit.tables import membership
from citebench_ba_cite.agents import Agents, topics

LAYERS = 2
FEATURES = ("R", "Q", "C", "H", "Y", "A1", "A2", "A3")
KINDS = (PAPER, "author", "topic", "venue")
# Citing -> cited is not among them: a new paper has no citers, and no other path of two steps ends with that edge.
WITHOUT_VENUES: tuple[Relation, ...] = (
    ("author", PAPER),
    (PAPER, "author"),
    ("topic", PAPER),
    (PAPER, "topic"),
)
RELATIONS = (
    *WITHOUT_VENUES,
    ("venue", PAPER),
    (PAPER, "venue"),
    ("venue", "author"),
    ("author", "venue"),
)


@dataclass(frozen=True)
class Neighbourhood:
    """The input features of each kind of node, targets first, and a block for each layer."""

    inputs: dict[str, Floats]
    blocks: list[Block]


class Births:
    """A corpus's cohorts. Every paper keeps the marks that it got in its own year."""

    def __init__(self, corpus: Corpus, agents: Agents, reference_year: int) -> None:
        self._corpus, self._agents, self._reference_year = corpus, agents, reference_year
        self._marks: dict[int, pl.DataFrame] = {}
        self._graphs: dict[int, CohortGraph] = {}

    def graph(self, year: int) -> "CohortGraph":
        if year not in self._graphs:
            cut = self._corpus.cut(year)
            marks = pl.concat(self._cohort_marks(born) for born in np.unique(cut.years).tolist())
            venues = cut.papers["venue"].drop_nulls().unique(maintain_order=True).to_list()
            prestige = self._agents.venue_marks(venues, cut.cut(year - 1))
            self._graphs[year] = CohortGraph(
                cut, marks, np.array([prestige.get(venue, 1) / 5 for venue in venues])
            )
        return self._graphs[year]

    def _cohort_marks(self, year: int) -> pl.DataFrame:
        if year not in self._marks:
            cohort, past = (
                self._corpus.cut(year).papers.filter(year=year),
                self._corpus.cut(year - 1),
            )
            venues = self._agents.venue_marks(
                cohort["venue"].drop_nulls().unique().sort().to_list(), past
            )
            marks = self._agents.assess(cohort, past, venues)
            self._marks[year] = marks.with_columns(
                Y=pl.lit((year - self._reference_year) / 15, pl.Float32)
            )
        return self._marks[year]


class CohortGraph:
    """Papers, authors, topics and venues up to one year. It holds no citation."""

    def __init__(self, cut: Corpus, marks: pl.DataFrame, prestige: Floats) -> None:
        self.venue_scores = marks["V"].to_numpy()
        with_topics = replace(cut, papers=cut.papers.with_columns(keywords=topics()))
        authors, venues = membership(cut, "authors", MAX_AUTHORS), membership(cut, "venue")
        members = {"author": authors, "topic": membership(with_topics, "keywords"), "venue": venues}
        self.edges: dict[Relation, Edges] = {}
        for kind, matrix in members.items():
            self.edges[kind, PAPER] = Edges.from_matrix(matrix)
            self.edges[PAPER, kind] = self.edges[kind, PAPER].reverse(
                np.arange(len(cut))[::-1].copy()
            )
        for sender, receiver in (("venue", "author"), ("author", "venue")):
            # One edge for each authorship.
            papers = self.edges[PAPER, receiver]
            through = self.edges[sender, PAPER].take(papers.src)
            self.edges[sender, receiver] = Edges(
                through.ptr[papers.ptr], through.src, through.senders
            )
        written = authors.sum(axis=0)
        self._inputs = {
            PAPER: marks.select(FEATURES).to_numpy(order="c"),
            "author": (written / written.max(initial=1))[:, None],
            "topic": np.ones((members["topic"].shape[1], 1)),
            "venue": prestige[:, None],
        }

    def around(self, targets: Ints, relations: tuple[Relation, ...], fanout: int) -> Neighbourhood:
        """All that reaches the targets through `relations`. A node hears from its newest `fanout` papers."""
        nodes, blocks = neighbourhood(
            {relation: self.edges[relation] for relation in relations}, targets, LAYERS, fanout
        )
        return Neighbourhood(
            {kind: self._inputs[kind][rows].astype(np.float32) for kind, rows in nodes.items()},
            blocks,
        )
