"""The Transformer across a target's snapshots."""

from torch import Tensor, nn

from citebench.kit.dense import linear
from citebench.kit.graph import ops
from citebench.kit.graph.edges import Edges


def across_snapshots(layer: nn.TransformerEncoderLayer, peers: Edges, states: Tensor) -> Tensor:
    """What a post-norm `layer` gives for sequences of `states`, each attending to its `peers`.

    torch's own `forward` needs sequences of one length, and would also compute the snapshots from
    before a target's publication. Shape of the states and the result: (states, width).
    """
    attention = layer.self_attn
    maps = zip(attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True)
    queries, keys, values = (linear(states, weight, bias) for weight, bias in maps)
    scores = ops.dot_scores(peers, keys, queries, attention.num_heads) / attention.head_dim**0.5
    weights = nn.functional.dropout(ops.softmax(peers, scores), attention.dropout, layer.training)
    heard = _map(attention.out_proj, ops.aggregate(peers, values, weights))
    states = layer.norm1(states + layer.dropout1(heard))
    hidden = layer.dropout(layer.activation(_map(layer.linear1, states)))
    out: Tensor = layer.norm2(states + layer.dropout2(_map(layer.linear2, hidden)))
    return out


def _map(layer: nn.Linear, x: Tensor) -> Tensor:
    return linear(x, layer.weight, layer.bias)
