"""Which kinds of node a graph has, and which relations join them."""

from dataclasses import dataclass

import polars as pl

PAPER = "paper"
# A relation is (what the senders are to the receivers, kind of receiver).
Relation = tuple[str, str]
REFERENCES: Relation = ("references", PAPER)
CITERS: Relation = ("citers", PAPER)
# A consortium's thousands of authors would join every subgraph that holds its paper.
MAX_AUTHORS = 64


def sender_kind(relation: Relation) -> str:
    """The kind of node that sends along a `relation`."""
    return PAPER if relation in (REFERENCES, CITERS) else relation[0]


@dataclass(frozen=True, eq=False)
class NodeKind:
    """A kind of node that papers link to. Each distinct value is one node.

    Attributes
    ----------
    name
        What relations and layers call it.
    values
        From the table of papers to each paper's value, or its list of values.
    most
        Of a longer list, the first `most - 1` values and the last one are kept.
    """

    name: str
    values: pl.Expr
    most: int | None = None


AUTHOR = NodeKind("author", pl.col("authors"), MAX_AUTHORS)
VENUE = NodeKind("venue", pl.col("venue"))
YEAR = NodeKind("year", pl.col("year"))


@dataclass(frozen=True)
class Schema:
    """The kinds of node and the relations of a graph.

    Attributes
    ----------
    linked
        The kinds beside papers. Each has a relation to papers, and one back.
    citations
        Whether papers hear from their references and their citers.
    through_papers
        Relations between two linked kinds, with an edge for each paper that has both ends.
    """

    linked: tuple[NodeKind, ...] = (AUTHOR, VENUE, YEAR)
    citations: bool = True
    through_papers: tuple[Relation, ...] = ()

    @property
    def metadata(self) -> tuple[str, ...]:
        """The names of the linked kinds."""
        return tuple(kind.name for kind in self.linked)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The names of all kinds, papers first."""
        return (PAPER, *self.metadata)

    @property
    def relations(self) -> tuple[Relation, ...]:
        """All relations: citations, those to papers, those from papers, and those through them."""
        return (
            *((REFERENCES, CITERS) if self.citations else ()),
            *((kind, PAPER) for kind in self.metadata),
            *((PAPER, kind) for kind in self.metadata),
            *self.through_papers,
        )


# Papers with their citations, authors, venues and years.
DEFAULT_SCHEMA = Schema()
