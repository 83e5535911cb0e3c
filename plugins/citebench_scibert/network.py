"""A checkpoint split into frozen lower layers, whose output is cached, and the layers that train."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from citebench import CitebenchError
from citebench.kit import digest
from citebench.kit.blobs import BlobCache
from citebench.kit.devices import autocast

Tokens = list[int]
_TOKENS_AT_ONCE = 2048


def by_length(tokens: list[Tokens]) -> Iterator[list[int]]:
    """The texts' positions, in groups of about one length, so that little of each is padding."""
    group: list[int] = []
    for position in sorted(range(len(tokens)), key=lambda position: len(tokens[position])):
        if group and (len(group) + 1) * len(tokens[position]) > _TOKENS_AT_ONCE:
            yield group
            group = []
        group.append(position)
    if group:
        yield group


def padded(rows: list[Tensor], device: torch.device, filler: int = 0) -> tuple[Tensor, Tensor]:
    """Token ids or states as one tensor, and its attention mask."""
    mask = pad_sequence([torch.ones(len(row), dtype=torch.long) for row in rows], batch_first=True)
    return pad_sequence(rows, batch_first=True, padding_value=filler).to(device), mask.to(device)


class Regressor(nn.Module):
    """A linear map on the first token's last state."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.head, self._filler = (
            nn.Linear(encoder.config.hidden_size, 1),
            encoder.config.pad_token_id or 0,
        )
        nn.init.zeros_(self.head.weight)
        # In a BERT, the last layer need not be run for the other tokens. It may be all that trains.
        self.last = encoder.encoder.layer.pop(-1) if encoder.config.model_type == "bert" else None
        self.encoder = encoder if list(encoder.parameters()) else None

    def forward(self, rows: list[Tensor]) -> Tensor:
        inputs, mask = padded(rows, self.head.weight.device, self._filler)
        given = (
            {"inputs_embeds": inputs.float()}
            if inputs.is_floating_point()
            else {"input_ids": inputs}
        )
        states = (
            self.encoder(**given, attention_mask=mask).last_hidden_state
            if self.encoder
            else inputs.float()
        )
        first = states[:, 0] if self.last is None else first_token(self.last, states, mask)
        with autocast(first.device, "float32"):
            logs: Tensor = self.head(first.float())
        return logs[:, 0]


def first_token(layer: Any, states: Tensor, mask: Tensor) -> Tensor:
    """A BERT layer's output for the first token.

    The key map is applied to that token's query, and the value map to the weighted sum of the states, so no
    map is applied to each token. The key's bias shifts all scores alike, and drops out.
    """
    attention, first = layer.attention.self, states[:, 0]
    heads = (attention.num_attention_heads, attention.attention_head_size)
    keys, values = (
        linear.weight.unflatten(0, heads) for linear in (attention.key, attention.value)
    )
    sought = (
        torch.einsum("bhd,hdw->bhw", attention.query(first).unflatten(1, heads), keys)
        / heads[1] ** 0.5
    )
    weights = attention.dropout(
        (sought @ states.mT).masked_fill(mask[:, None] == 0, -torch.inf).softmax(-1)
    )
    heard = torch.einsum("bhw,hdw->bhd", weights @ states, values) + weights.sum(
        -1, keepdim=True
    ) * attention.value.bias.view(heads)
    attended = layer.attention.output(heard.flatten(1), first)
    return layer.output(layer.intermediate(attended), attended)


class _AlreadyEmbedded(nn.Module):
    def forward(self, inputs_embeds: Tensor, **_: object) -> Tensor:
        return inputs_embeds


def split(encoder: Any, top_layers: int) -> tuple[Any, Any]:
    """The embeddings with the lower layers, and an encoder of the top layers that takes their output."""
    layers = getattr(getattr(encoder, "encoder", None), "layer", None)
    if not isinstance(layers, nn.ModuleList):
        raise CitebenchError(
            "Only a checkpoint laid out like BERT can be split. Use --set train_layers=none."
        )
    if top_layers > len(layers):
        raise CitebenchError(
            f"train_layers is {top_layers}, but the checkpoint has {len(layers)} layers."
        )
    embeddings, encoder.pooler = encoder.embeddings, None
    encoder.embeddings, encoder.encoder.layer = _AlreadyEmbedded(), layers[-top_layers:]
    top = copy.deepcopy(encoder)
    encoder.embeddings, encoder.encoder.layer = embeddings, layers[:-top_layers]
    return encoder, top


class FrozenLayers:
    """The lower layers. Each text goes through them once; its states are kept on disk as float16."""

    def __init__(self, encoder: Any, identity: str, device: torch.device, precision: str) -> None:
        self._encoder, self._device, self._precision = encoder.to(device).eval(), device, precision
        self._cache = BlobCache(
            f"layers-{digest([identity, len(encoder.encoder.layer), precision])}"
        )

    def states(self, tokens: list[Tokens]) -> list[Tensor]:
        keys = [digest(row) for row in tokens]
        known = self._cache.get(keys)
        missing = [
            row for key, row in dict(zip(keys, tokens, strict=True)).items() if key not in known
        ]
        for group in by_length(missing):
            found = self._compute([missing[position] for position in group])
            self._cache.put(found)
            known |= found
        width = self._encoder.config.hidden_size
        return [
            torch.from_numpy(np.frombuffer(known[key], np.float16).reshape(-1, width).copy())
            for key in keys
        ]

    def _compute(self, tokens: list[Tokens]) -> dict[str, bytes]:
        ids, mask = padded(
            [torch.tensor(row) for row in tokens],
            self._device,
            self._encoder.config.pad_token_id or 0,
        )
        with torch.no_grad(), autocast(self._device, self._precision):
            states = (
                self._encoder(input_ids=ids, attention_mask=mask).last_hidden_state.half().cpu()
            )
        return {
            digest(row): state[: len(row)].numpy().tobytes()
            for row, state in zip(tokens, states, strict=True)
        }
