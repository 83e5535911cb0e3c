from typing import Any, ClassVar

import polars as pl
import torch
from dgl.nn import HeteroGraphConv, SAGEConv

import citebench
from citebench.kit.graph.export import dgl_graph

# Authors and venues hear their papers. Then each paper hears them, its references and its citers.
HOPS = (("written_by", "published_in"), ("writes", "publishes", "cites", "cited_by"))


class Network(torch.nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.embed, self.head = torch.nn.Linear(inputs, width), torch.nn.Linear(width, 1)
        self.hops = torch.nn.ModuleList(
            HeteroGraphConv({name: SAGEConv(width, width, "mean") for name in relations}, "mean")
            for relations in HOPS
        )

    def forward(self, graph: Any) -> torch.Tensor:
        papers = self.embed(graph.nodes["paper"].data["x"]).relu()
        states = {
            kind: papers.new_zeros(graph.num_nodes(kind), papers.shape[1]) for kind in graph.ntypes
        } | {"paper": papers}
        for hop, relations in zip(self.hops, HOPS, strict=True):
            if present := [name for name in relations if graph.num_edges(name)]:
                heard = hop(graph.edge_type_subgraph(present), states)
                states |= {kind: states[kind] + message.relu() for kind, message in heard.items()}
        return self.head(states["paper"])[:, 0]


class Sage(citebench.Model):
    class Settings(citebench.Settings):
        QUICK: ClassVar[dict[str, Any]] = {"steps": 5}
        width: int = 32
        steps: int = 150

    def fit(self, training: citebench.Training) -> None:
        examples = training.examples()
        graph, logs = dgl_graph(examples.corpus), torch.tensor(examples.labels).log1p()
        torch.manual_seed(self.context.seed)
        self.network = Network(graph.nodes["paper"].data["x"].shape[1], self.settings.width)
        optimizer = torch.optim.Adam(self.network.parameters(), 0.005)
        for _ in range(self.settings.steps):
            optimizer.zero_grad()
            torch.nn.functional.smooth_l1_loss(
                self.network(graph)[examples.rows], logs, beta=0.1
            ).backward()
            optimizer.step()

    def predict(self, query: citebench.Query) -> pl.DataFrame:
        with torch.no_grad():
            return query.answer(
                self.network(dgl_graph(query.corpus))[query.rows].expm1().clamp(min=0).numpy()
            )
