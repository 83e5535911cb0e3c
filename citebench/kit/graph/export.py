"""A cut as a graph of PyTorch Geometric or DGL."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from citebench.data.corpus import Corpus
from citebench.errors import CitebenchError
from citebench.kit.tables import citation_matrix, membership

_RELATIONS = {
    "authors": ("author", "written_by", "writes"),
    "venue": ("venue", "published_in", "publishes"),
    "keywords": ("keyword", "has_keyword", "keyword_of"),
    "affiliations": ("affiliation", "from", "home_of"),
}
_YEARS = 5


def hetero_data(corpus: Corpus) -> Any:
    """A `HeteroData`. Paper i is row i of `corpus.papers`, and every relation has its reverse.

    Papers have `year`, and `x`: ln(1 + ...) of their age, and of their citations in all and in each of five years.
    """
    from torch_geometric.data import HeteroData

    graph, (sizes, edges) = HeteroData(), _structure(corpus)
    for kind, size in sizes.items():
        graph[kind].num_nodes = size
    for relation, pairs in edges.items():
        graph[relation].edge_index = pairs
    graph["paper"].update(_paper_data(corpus))
    return graph


def dgl_graph(corpus: Corpus) -> Any:
    """The same as a DGL heterograph."""
    try:
        import dgl
    except ImportError as error:
        raise CitebenchError(
            'This needs DGL. In a clone of citebench, run: pip install ".[dgl]"'
        ) from error
    sizes, edges = _structure(corpus)
    graph = dgl.heterograph({relation: tuple(pairs) for relation, pairs in edges.items()}, sizes)
    graph.nodes["paper"].data.update(_paper_data(corpus))
    return graph


def _structure(corpus: Corpus) -> tuple[dict[str, int], dict[tuple[str, str, str], Tensor]]:
    links = {("paper", "cites", "cited_by"): citation_matrix(corpus)}
    links |= {names: membership(corpus, column) for column, names in _RELATIONS.items()}
    edges = {}
    for (kind, forward, backward), matrix in links.items():
        pairs = torch.from_numpy(np.stack(matrix.tocoo().coords).astype(np.int64))
        edges["paper", forward, kind], edges[kind, backward, "paper"] = pairs, pairs.flip(0)
    return {kind: matrix.shape[1] for (kind, _, _), matrix in links.items()}, edges


def _paper_data(corpus: Corpus) -> dict[str, Tensor]:
    year = corpus.last_full_year
    yearly = [corpus.citation_counts(year - back, year - back) for back in range(_YEARS)]
    features = np.log1p(
        np.column_stack([(year - corpus.years).clip(0), corpus.citation_counts(last=year), *yearly])
    )
    return {"x": torch.tensor(features, dtype=torch.float32), "year": torch.tensor(corpus.years)}
