"""Message passing over `Edges`, in float32: compiled on the CPU, in plain torch elsewhere.

Node tensors are nodes x width, and edge tensors edges x heads. Each head has an equal slice of the
width. Below, i is a receiver and j one of its senders.
"""

from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from citebench.kit.graph import fused
from citebench.kit.graph.edges import Edges

FUSED_DEVICES = {"cpu"}
_ends: WeakKeyDictionary[Edges, Tensor] = WeakKeyDictionary()


def edge_index(edges: Edges, device: torch.device) -> Tensor:
    """The `edges` on `device`, as PyTorch Geometric takes them. Shape: (2, edges)."""
    if edges not in _ends:
        ends = torch.stack([torch.from_numpy(edges.src), torch.from_numpy(edges.dst)])
        _ends[edges] = ends.to(device, torch.long)
    return _ends[edges]


def aggregate(
    edges: Edges, x: Tensor, weights: Tensor | None = None, base: Tensor | None = None
) -> Tensor:
    """For each receiver of the `edges`: its `base`, plus its senders' `x` times their `weights`."""
    _check_rows(edges, x, base, weights)
    x, weights, base = x.float(), _float(weights), _float(base)
    if x.device.type in FUSED_DEVICES:
        out: Tensor = fused.Aggregate.apply(edges, x, weights, base)
        return out
    src, dst = edge_index(edges, x.device)
    messages = x.index_select(0, src)
    if weights is not None:
        messages = messages * weights.repeat_interleave(x.shape[1] // weights.shape[1], dim=1)
    start = x.new_zeros(edges.receivers, x.shape[1]) if base is None else base
    return start.index_add(0, dst, messages)


def average(edges: Edges, x: Tensor, base: Tensor | None = None) -> Tensor:
    """For each receiver of the `edges`: its `base`, plus the mean of its senders' `x`, if any."""
    shares = torch.from_numpy((1 / edges.degrees.clip(1)).repeat(edges.degrees))
    return aggregate(edges, x, shares.to(x.device, torch.float32)[:, None], base)


def additive_scores(edges: Edges, keys: Tensor, queries: Tensor, a: Tensor, slope: float) -> Tensor:
    """GATv2's score for each of the `edges`: `a . lrelu(keys_j + queries_i)`, at this `slope`.

    `keys` are the senders', `queries` the receivers', and `a` has a row for each head.
    """
    _check_rows(edges, keys, queries, None)
    keys, queries = keys.float(), queries.float()
    if keys.device.type in FUSED_DEVICES:
        out: Tensor = fused.Score.apply(edges, keys, queries, a, slope)
        return out
    src, dst = edge_index(edges, keys.device)
    joined = leaky_relu(keys.index_select(0, src) + queries.index_select(0, dst), slope)
    return (joined.unflatten(1, a.shape) * a).sum(-1)


def softmax(edges: Edges, scores: Tensor) -> Tensor:
    """The softmax of the `scores` over each receiver's `edges`."""
    _check_rows(edges, None, None, scores)
    if scores.device.type in FUSED_DEVICES:
        out: Tensor = fused.Softmax.apply(edges, scores.float())
        return out
    from torch_geometric import utils  # seconds to import, and unused on the CPU

    receivers = edge_index(edges, scores.device)[1]
    return utils.softmax(scores.float(), receivers, num_nodes=edges.receivers)


def _float(tensor: Tensor | None) -> Tensor | None:
    return None if tensor is None else tensor.float()


def _check_rows(
    edges: Edges, sent: Tensor | None, received: Tensor | None, per_edge: Tensor | None
) -> None:
    # The kernels check no bounds.
    for tensor, rows in (
        (sent, edges.senders),
        (received, edges.receivers),
        (per_edge, len(edges.src)),
    ):
        if tensor is not None and tensor.shape[0] != rows:
            raise ValueError(f"expected a tensor of {rows} rows, not {tensor.shape[0]}")
    if sent is not None and received is not None and sent.shape[1] != received.shape[1]:
        raise ValueError(f"senders are {sent.shape[1]} wide, but receivers {received.shape[1]}")
