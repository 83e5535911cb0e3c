"""Message passing over `Edges`: compiled on the CPU, in plain torch elsewhere.

Node tensors are nodes x width, and edge tensors edges x heads. Each head has an equal slice of the
width. Below, i is a receiver and j one of its senders.

Node tensors stay in bfloat16 if any of them comes in it. Edge tensors, and all sums, are float32.
"""

from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import layer_norm, leaky_relu

from citebench.data.corpus import Ints
from citebench.kit.graph import fused
from citebench.kit.graph.edges import Edges

FUSED_DEVICES = {"cpu"}
_NORM_EPSILON = 1e-5  # that of torch's LayerNorm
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
    dtype = _node_type(x, base)
    weights = _cast(weights, torch.float32)
    if weights is not None:
        _check_heads(x, weights.shape[1])
    if x.device.type in FUSED_DEVICES:
        out: Tensor = fused.Aggregate.apply(edges, x.to(dtype), weights, _cast(base, dtype))
        return out
    src, dst = edge_index(edges, x.device)
    messages = x.float().index_select(0, src)
    if weights is not None:
        messages = messages * weights.repeat_interleave(x.shape[1] // weights.shape[1], dim=1)
    start = messages.new_zeros(edges.receivers, x.shape[1]) if base is None else base.float()
    return start.index_add(0, dst, messages).to(dtype)


def average(edges: Edges, x: Tensor, base: Tensor | None = None) -> Tensor:
    """For each receiver of the `edges`: its `base`, plus the mean of its senders' `x`, if any."""
    shares = torch.from_numpy((1 / edges.degrees.clip(1)).repeat(edges.degrees))
    return aggregate(edges, x, shares.to(x.device, torch.float32)[:, None], base)


def additive_scores(
    edges: Edges,
    keys: Tensor,
    queries: Tensor,
    a: Tensor,
    slope: float,
    groups: tuple[Ints, Ints] | None = None,
) -> Tensor:
    """GATv2's score for each of the `edges`: `a . lrelu(keys_j + queries_i)`, at this `slope`.

    `keys` are the senders', `queries` the receivers', and `a` has a row for each head. The slope is
    at most 1. With `groups`, separate graphs have separate vectors: `a` is groups x heads x
    channels, and the two arrays name the group of each sender and of each receiver.
    """
    _check_rows(edges, keys, queries, None)
    if groups is None:
        a = a[None]
        groups = np.zeros(edges.senders, np.int32), np.zeros(edges.receivers, np.int32)
    _check_groups(keys, groups[0], a)
    _check_groups(queries, groups[1], a)
    if keys.device.type in FUSED_DEVICES:
        dtype = _node_type(keys, queries)
        keys, queries = keys.to(dtype), queries.to(dtype)
        out: Tensor = fused.Score.apply(edges, keys, queries, a.float(), slope, groups)
        return out
    src, dst = edge_index(edges, keys.device)
    joined = keys.float().index_select(0, src) + queries.float().index_select(0, dst)
    vectors = lookup(a, groups[1][edges.dst])
    return (leaky_relu(joined, slope).unflatten(1, a.shape[1:]) * vectors).sum(-1)


def dot_scores(edges: Edges, keys: Tensor, queries: Tensor, heads: int) -> Tensor:
    """For each of the `edges`, its sender's `keys` times its receiver's `queries`.

    There is a product for each of so many `heads`. Shape: (edges, heads).
    """
    _check_rows(edges, keys, queries, None)
    _check_heads(keys, heads)
    if keys.device.type in FUSED_DEVICES:
        dtype = _node_type(keys, queries)
        out: Tensor = fused.Dot.apply(edges, keys.to(dtype), queries.to(dtype), heads)
        return out
    src, dst = edge_index(edges, keys.device)
    products = keys.float().index_select(0, src) * queries.float().index_select(0, dst)
    return products.unflatten(1, (heads, -1)).sum(-1)


def softmax(edges: Edges, scores: Tensor) -> Tensor:
    """The softmax of the `scores` over each receiver's `edges`."""
    _check_rows(edges, None, None, scores)
    if scores.device.type in FUSED_DEVICES:
        out: Tensor = fused.Softmax.apply(edges, scores.float())
        return out
    from torch_geometric import utils  # seconds to import, and unused on the CPU

    receivers = edge_index(edges, scores.device)[1]
    return utils.softmax(scores.float(), receivers, num_nodes=edges.receivers)


def norm_and_activate(
    x: Tensor, gain: Tensor, bias: Tensor, groups: Ints, slope: float, base: Tensor | None = None
) -> Tensor:
    """`base` plus `lrelu(LayerNorm(x))` at this `slope`, in one pass over the nodes `x`.

    `gain` and `bias` are groups x width, and `groups` names the group of each node.
    """
    _check_groups(x, groups, gain)
    if bias.shape != gain.shape or (base is not None and base.shape != x.shape):
        raise ValueError("the bias needs the shape of the gain, and the base that of the nodes")
    dtype = _node_type(x, base)
    if x.device.type in FUSED_DEVICES:
        inputs = x.to(dtype), gain.float(), bias.float(), _cast(base, dtype)
        out: Tensor = fused.NormAndActivate.apply(*inputs, (groups, _NORM_EPSILON, slope))
        return out
    standard = layer_norm(x.float(), x.shape[1:], eps=_NORM_EPSILON)
    active = leaky_relu(standard * lookup(gain, groups) + lookup(bias, groups), slope)
    return (active if base is None else active + base).to(dtype)


def lookup(table: Tensor, rows: Ints) -> Tensor:
    """Some `rows` of a learned `table`. Unlike indexing, it sums the gradient in a fixed order."""
    return table.index_select(0, torch.from_numpy(rows.astype(np.int64)).to(table.device))


def _node_type(nodes: Tensor, others: Tensor | None) -> torch.dtype:
    dtypes = {tensor.dtype for tensor in (nodes, others) if tensor is not None}
    return torch.bfloat16 if torch.bfloat16 in dtypes else torch.float32


def _cast(tensor: Tensor | None, dtype: torch.dtype) -> Tensor | None:
    return None if tensor is None else tensor.to(dtype)


def _check_heads(nodes: Tensor, heads: int) -> None:
    if nodes.shape[1] % heads:
        raise ValueError(f"{heads} heads do not divide a width of {nodes.shape[1]}")


def _check_groups(nodes: Tensor, groups: Ints, table: Tensor) -> None:
    if table.shape[1:].numel() != nodes.shape[1]:
        raise ValueError(f"nodes are {nodes.shape[1]} wide, but weights {table.shape[1:].numel()}")
    if (
        len(groups) != len(nodes)
        or groups.min(initial=0) < 0
        or groups.max(initial=0) >= len(table)
    ):
        raise ValueError(f"each of {len(nodes)} nodes needs one of {len(table)} groups")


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
