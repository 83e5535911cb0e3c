"""Two GCN layers that all years share, an LSTM over the years, and a linear map."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from citebench import Floats, Ints
from citebench.kit.devices import autocast
from citebench.kit.graph.edges import Edges, number_distinct
from citebench.kit.graph.ops import aggregate
from citebench_gcn_lstm.features import Year
from citebench_gcn_lstm.settings import GcnLstmSettings


@dataclass(frozen=True)
class Batch:
    """The targets in every year of the window, as one graph.

    Attributes
    ----------
    present
        Years x targets: is the target published? `edges` has a receiver for each that is.
    inputs
        With `edges`, `Â X` of the targets' neighbours, the only nodes whose first layer is needed.
        Without, `X` of the targets.
    """

    present: Tensor
    inputs: Floats
    edges: Edges | None

    @classmethod
    def of(cls, years: list[Year | None], targets: Ints, *, graph: bool) -> "Batch":
        present = torch.from_numpy(
            targets < np.array([[len(year) if year else 0] for year in years])
        )
        published = [(year, targets[targets < len(year)]) for year in years if year]
        if not graph:
            return cls(
                present, np.concatenate([year.features[rows] for year, rows in published]), None
            )
        inputs, parts = [], []
        for year, rows in published:
            links = year.adjacency.take(rows)
            numbers, firsts = number_distinct(links.src)
            inputs.append(year.propagated[links.src[firsts]])
            parts.append(links.with_senders(numbers, len(firsts)))
        return cls(present, np.concatenate(inputs), Edges.side_by_side(parts))


class Network(nn.Module):
    """`Z_t = relu(Â_t relu(Â_t X_t W_1) W_2)`, `h_t = LSTM(Z_t, h_{t-1})`; either half may be left out.

    The output is targets x years x `outputs`.
    """

    def __init__(
        self, inputs: int, outputs: int, settings: GcnLstmSettings, *, graph: bool, lstm: bool
    ) -> None:
        super().__init__()
        width = settings.width if graph else inputs
        if graph:
            self.first, self.second = (
                nn.Linear(inputs, width, bias=False),
                nn.Linear(width, width, bias=False),
            )
        self.lstm = nn.LSTM(width, settings.lstm_width) if lstm else None
        self.out = nn.Linear(settings.lstm_width if lstm else width, outputs)

    def forward(self, batch: Batch) -> Tensor:
        device = self.out.weight.device
        nodes = torch.from_numpy(batch.inputs).to(device)
        if batch.edges:
            weights = torch.from_numpy(batch.edges.data).to(device)
            nodes = self.second(aggregate(batch.edges, self.first(nodes).relu_(), weights)).relu_()
        places = batch.present.flatten().nonzero()[:, 0].to(device)
        years = nodes.new_zeros(batch.present.numel(), nodes.shape[1]).index_copy(0, places, nodes)
        years = years.unflatten(0, batch.present.shape)
        with autocast(
            device, "float32"
        ):  # rounding would add up over the years, and tie the predictions
            return self.out(self.lstm(years.float())[0] if self.lstm else years.float()).transpose(
                0, 1
            )
