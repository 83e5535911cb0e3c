"""Each position in the window has its own weights, which are stacked along a first axis."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

Layer = TypeVar("Layer", bound=nn.Module)
# In version 0.1.0 of citebench, a weight's name held its position.
_UNSTACKED_NAME = re.compile(r"(encoder\.(?:starts|structural\.\d+))\.(\d+)(\..+)")


def stack(layers: Sequence[Layer]) -> Layer:
    """The first of some like `layers`, with the weights of all stacked along a new first axis."""
    for modules in zip(*(layer.modules() for layer in layers), strict=True):
        for name, _ in list(modules[0].named_parameters(recurse=False)):
            weights = torch.stack([getattr(module, name).detach() for module in modules])
            setattr(modules[0], name, nn.Parameter(weights))
    return layers[0]


def stack_saved(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A network's saved `weights`, stacked if the file has them position by position."""
    stacked = {}
    positions: dict[str, dict[int, Tensor]] = {}
    for name, tensor in weights.items():
        if match := _UNSTACKED_NAME.fullmatch(name):
            layer, position, rest = match.groups()
            positions.setdefault(layer + rest, {})[int(position)] = tensor
        else:
            stacked[name] = tensor
    for name, tensors in positions.items():
        stacked[name] = torch.stack([tensors[position] for position in sorted(tensors)])
    return stacked
