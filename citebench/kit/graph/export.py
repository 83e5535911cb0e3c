"""A cut as a graph of PyTorch Geometric or DGL, or as a sequence of yearly snapshots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from citebench._support.arguments import check_value
from citebench.data.corpus import Corpus, Ints
from citebench.errors import CallError, CitebenchError, type_of
from citebench.kit.tables import citation_matrix, membership
from citebench.tasks import Examples, Query
from citebench.tasks.predictions import as_array

# For each column of the papers: its kind of node, and the relations to it and back.
_RELATIONS = {
    "authors": ("author", "written_by", "writes"),
    "venue": ("venue", "published_in", "publishes"),
    "keywords": ("keyword", "has_keyword", "keyword_of"),
    "affiliations": ("affiliation", "from", "home_of"),
}
_YEARS_OF_COUNTS = 5
FEATURES = 2 + _YEARS_OF_COUNTS


def hetero_data(corpus: Corpus | Query, text: ArrayLike | None = None) -> Any:
    """A cut as PyTorch Geometric's `HeteroData`.

    Parameters
    ----------
    corpus
        A cut, or a query or examples with theirs.
    text
        A vector for each paper of the cut. Shape: (papers, width).

    Returns
    -------
    HeteroData
        Paper i is row i of the cut, and every relation has its reverse. Each node has the `year`
        in which it appears, and each relation has `edge_index` and `edge_year`. Papers also have:

        - `x`, shape (papers, 7): ln(1 + n) of the age, of all citations, and of those in each of
          the last five years, the newest first.
        - `text`, if that was given.
        - `mask`, for a query or examples: which papers are its targets.
        - `y`, for examples: the targets' citation counts, and NaN for the other papers. Shape:
          (papers,), or (papers, steps) for a sequence.
    """
    return _as_pyg(_Graph.of(corpus, text))


def snapshots(corpus: Corpus | Query, count: int, text: ArrayLike | None = None) -> list[Any]:
    """A cut's graph at the end of each of its last years, the oldest first.

    All have the nodes of the last one, under the same numbers. A snapshot has the edges that
    existed then, and `present` says which nodes did. Its `x` is as of its year, and `x` and `text`
    are 0 for a paper that is not present. Only the last has `y`.

    Parameters
    ----------
    corpus, text
        As for `hetero_data`.
    count
        How many years.
    """
    if (count := check_value("count", count, int)) < 1:
        raise CallError(f"the count of snapshots must be at least 1, not {count}")
    graph = _Graph.of(corpus, text)
    last = graph.corpus.last_full_year
    return [_as_pyg(graph.as_of(year)) for year in range(last - count + 1, last + 1)]


def dgl_graph(corpus: Corpus | Query, text: ArrayLike | None = None) -> Any:
    """The `hetero_data` of a `corpus` with its `text`, as a DGL heterograph."""
    try:
        import dgl
    except ImportError as error:
        raise CitebenchError(
            'This needs DGL. In a clone of citebench, run: pip install ".[dgl]"'
        ) from error
    graph = _Graph.of(corpus, text)
    pairs = {relation: tuple(edges["edge_index"]) for relation, edges in graph.edges.items()}
    exported = dgl.heterograph(
        pairs, {kind: len(each["year"]) for kind, each in graph.nodes.items()}
    )
    for kind, values in graph.nodes.items():
        exported.nodes[kind].data.update(values)
    for relation, edges in graph.edges.items():
        exported.edges[relation].data["edge_year"] = edges["edge_year"]
    return exported


@dataclass(frozen=True)
class _Graph:
    """The tensors of each kind of node and of each relation, by name."""

    corpus: Corpus
    nodes: dict[str, dict[str, Tensor]]
    edges: dict[tuple[str, str, str], dict[str, Tensor]]

    @classmethod
    def of(cls, source: Corpus | Query, text: ArrayLike | None) -> "_Graph":
        if not isinstance(source, Corpus | Query):
            raise CallError(f"a graph is made of a corpus or a query, not {type_of(source)}")
        corpus = source if isinstance(source, Corpus) else source.corpus
        graph = cls(corpus, {"paper": _paper_values(corpus, source, text)}, {})
        citing, cited = citation_matrix(corpus).tocoo().coords
        dates = np.maximum(corpus.years[citing], corpus.years[cited])
        graph._link(("paper", "cites", "cited_by"), citing, cited, dates)
        for column, names in _RELATIONS.items():
            members = membership(corpus, column)
            papers, others = members.tocoo().coords
            dated_by = "venue_year" if column == "venue" else "year"
            dates = corpus.papers[dated_by].gather(papers).to_numpy()
            first_years = np.full(members.shape[1], np.iinfo(np.int32).max)
            np.minimum.at(first_years, others, dates)
            graph.nodes[names[0]] = {"year": torch.from_numpy(first_years)}
            graph._link(names, papers, others, dates)
        return graph

    def _link(self, names: tuple[str, str, str], papers: Ints, others: Ints, dates: Ints) -> None:
        kind, forward, backward = names
        pairs = torch.from_numpy(np.stack([papers, others]).astype(np.int64))
        years = torch.from_numpy(dates.astype(np.int64))
        self.edges["paper", forward, kind] = {"edge_index": pairs, "edge_year": years}
        self.edges[kind, backward, "paper"] = {"edge_index": pairs.flip(0), "edge_year": years}

    def as_of(self, year: int) -> "_Graph":
        nodes = {
            kind: each | {"present": each["year"] <= year} for kind, each in self.nodes.items()
        }
        papers = nodes["paper"]
        papers["x"] = _count_features(self.corpus, year)
        if "text" in papers:
            papers["text"] = papers["text"] * papers["present"][:, None]
        if year < self.corpus.last_full_year:
            papers.pop("y", None)
        edges = {
            relation: {
                name: values[..., each["edge_year"] <= year] for name, values in each.items()
            }
            for relation, each in self.edges.items()
        }
        return _Graph(self.corpus, nodes, edges)


def _as_pyg(graph: _Graph) -> Any:
    from torch_geometric.data import HeteroData

    exported = HeteroData()
    for kind, values in graph.nodes.items():
        exported[kind].update(values | {"num_nodes": len(values["year"])})
    for relation, values in graph.edges.items():
        exported[relation].update(values)
    return exported


def _paper_values(
    corpus: Corpus, source: Corpus | Query, text: ArrayLike | None
) -> dict[str, Tensor]:
    arrays: dict[str, Any] = {"year": corpus.years.astype(np.int64)}
    if text is not None:
        arrays["text"] = vectors = as_array("text", text, np.float32)
        if vectors.shape[:-1] != (len(corpus),):
            raise CallError(f"text has the shape {vectors.shape}, not ({len(corpus)}, width)")
    if isinstance(source, Query):
        arrays["mask"] = np.isin(np.arange(len(corpus)), source.rows)
    if isinstance(source, Examples):
        arrays["y"] = np.full((len(corpus), *source.labels.shape[1:]), np.nan, np.float32)
        arrays["y"][source.rows] = np.where(source.scored, source.labels, np.nan)
    tensors = {name: torch.tensor(values) for name, values in arrays.items()}
    return {"x": _count_features(corpus, corpus.last_full_year), **tensors}


def _count_features(corpus: Corpus, year: int) -> Tensor:
    age = (year - corpus.years).clip(0)
    yearly = [corpus.citation_counts(year - back, year - back) for back in range(_YEARS_OF_COUNTS)]
    features = np.column_stack([age, corpus.citation_counts(last=year), *yearly])
    return torch.tensor(np.log1p(features), dtype=torch.float32)
