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


@dataclass(frozen=True)
class TargetHistories:
    """The targets in every year of the window, as one graph.

    Attributes
    ----------
    present
        Years x targets: is the target published? `edges` has a receiver for each that is.
    inputs
        With `edges`, `Â X` of the targets' neighbours, the only nodes whose first layer is needed.
        Without, `X` of the targets.
    edges
        From those neighbours to the targets, with the weights of `Â` as values.
    """

    present: Tensor
    inputs: Floats
    edges: Edges | None

    @classmethod
    def of(cls, years: list[Year | None], targets: Ints, *, graph: bool) -> "TargetHistories":
        """The `targets` in these `years`, with their neighbours if the model has a `graph`."""
        sizes = np.array([len(year) if year else 0 for year in years])
        present = torch.from_numpy(targets < sizes[:, None])
        published = [(year, targets[targets < len(year)]) for year in years if year]
        if not graph:
            features = np.concatenate([year.features[rows] for year, rows in published])
            return cls(present, features, None)
        inputs, parts = [], []
        for year, rows in published:
            links = year.adjacency.take(rows)
            numbers, firsts = number_distinct(links.src)
            inputs.append(year.propagated[links.src[firsts]])
            parts.append(links.with_senders(numbers, len(firsts)))
        return cls(present, np.concatenate(inputs), Edges.side_by_side(parts))


class Network(nn.Module):
    """`Z_t = relu(Â_t relu(Â_t X_t W_1) W_2)`, `h_t = LSTM(Z_t, h_{t-1})`, and a linear map.

    It maps from so many `inputs` to so many `outputs`. A `width` of 0 leaves the GCN out, and an
    `lstm_width` of 0 the LSTM.
    """

    def __init__(self, inputs: int, outputs: int, width: int, lstm_width: int) -> None:
        super().__init__()
        if width:
            self.first = nn.Linear(inputs, width, bias=False)
            self.second = nn.Linear(width, width, bias=False)
        self.lstm = nn.LSTM(width or inputs, lstm_width) if lstm_width else None
        self.out = nn.Linear(lstm_width or width, outputs)

    def forward(self, batch: TargetHistories) -> Tensor:
        """The outputs for a `batch`. Shape: (targets, years, outputs)."""
        device = self.out.weight.device
        nodes = torch.from_numpy(batch.inputs).to(device)
        if batch.edges:
            weights = torch.from_numpy(batch.edges.data).to(device)
            nodes = self.second(aggregate(batch.edges, self.first(nodes).relu_(), weights)).relu_()
        places = batch.present.flatten().nonzero()[:, 0].to(device)
        years = nodes.new_zeros(batch.present.numel(), nodes.shape[1]).index_copy(0, places, nodes)
        years = years.unflatten(0, batch.present.shape)
        # Rounding would add up over the years, and tie the predictions.
        with autocast(device, "float32"):
            states = self.lstm(years.float())[0] if self.lstm else years.float()
            return self.out(states).transpose(0, 1)
