"""A checkpoint split into frozen lower layers, whose output is cached, and those that train."""

import copy
import os
import re
import struct
import time
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from citebench import CitebenchError
from citebench.kit import digest, note_spared
from citebench.kit.blobs import BlobCache
from citebench.kit.devices import autocast
from citebench.kit.pretrained import by_length

Tokens = list[int]
_SIZE_VARIABLE = "CITEBENCH_LAYER_CACHE_GB"
_DEFAULT_GIGABYTES = "20"
_BYTES_OF_A_GIGABYTE = 10**9
# An entry of the cache begins with the seconds that it took to make.
_SECONDS = struct.Struct("<f")


def padded(rows: list[Tensor], device: torch.device, filler: int = 0) -> tuple[Tensor, Tensor]:
    """`rows` of token ids or states as one tensor on `device`, and its attention mask.

    Short rows are padded with the `filler`.
    """
    mask = pad_sequence([torch.ones(len(row), dtype=torch.long) for row in rows], batch_first=True)
    return pad_sequence(rows, batch_first=True, padding_value=filler).to(device), mask.to(device)


class Regressor(nn.Module):
    """An `encoder`, and a linear map on the first token's last state."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.head = nn.Linear(encoder.config.hidden_size, 1)
        self._filler = encoder.config.pad_token_id or 0
        nn.init.zeros_(self.head.weight)
        # A BERT's last layer need not be run for the other tokens. It may be all that trains.
        self.last = encoder.encoder.layer.pop(-1) if encoder.config.model_type == "bert" else None
        self.encoder = encoder if list(encoder.parameters()) else None

    def forward(self, rows: list[Tensor]) -> Tensor:
        """One number for each of the `rows`, which hold token ids or states. Shape: (rows,)."""
        inputs, mask = padded(rows, self.head.weight.device, self._filler)
        if not self.encoder:
            states = inputs.float()
        elif inputs.is_floating_point():
            states = self.encoder(inputs_embeds=inputs.float(), attention_mask=mask)[0]
        else:
            states = self.encoder(input_ids=inputs, attention_mask=mask)[0]
        first = states[:, 0] if self.last is None else first_token(self.last, states, mask)
        with autocast(first.device, "float32"):
            logs: Tensor = self.head(first.float())
        return logs[:, 0]


def first_token(layer: Any, states: Tensor, mask: Tensor) -> Tensor:
    """A BERT `layer`'s output for the first token, given all tokens' `states` and their `mask`.

    The key map is applied to that token's query, and the value map to the weighted sum of the
    states, so no map is applied to each token. The key's bias shifts all scores alike, and drops
    out. Shape: (texts, width).
    """
    attention = layer.attention.self
    first = states[:, 0]
    heads = (attention.num_attention_heads, attention.attention_head_size)
    keys = attention.key.weight.unflatten(0, heads)
    values = attention.value.weight.unflatten(0, heads)
    queries = attention.query(first).unflatten(1, heads)
    sought = torch.einsum("bhd,hdw->bhw", queries, keys) / attention.attention_head_size**0.5
    scores = (sought @ states.mT).masked_fill(mask[:, None] == 0, -torch.inf)
    weights = attention.dropout(scores.softmax(-1))
    heard = torch.einsum("bhw,hdw->bhd", weights @ states, values)
    heard = heard + weights.sum(-1, keepdim=True) * attention.value.bias.view(heads)
    attended = layer.attention.output(heard.flatten(1), first)
    return layer.output(layer.intermediate(attended), attended)


class _AlreadyEmbedded(nn.Module):
    def forward(self, inputs_embeds: Tensor, **_: object) -> Tensor:
        return inputs_embeds


def split(encoder: Any, top_layers: int) -> tuple[Any, Any]:
    """An `encoder` as two: its embeddings with the lower layers, and its `top_layers`."""
    layers = getattr(getattr(encoder, "encoder", None), "layer", None)
    if not isinstance(layers, nn.ModuleList):
        raise CitebenchError(
            "Only a checkpoint laid out like BERT can be split. Use --set train_layers=none."
        )
    if top_layers > len(layers):
        raise CitebenchError(
            f"train_layers is {top_layers}, but the checkpoint has {len(layers)} layers."
        )
    embeddings = encoder.embeddings
    encoder.pooler = None
    encoder.embeddings = _AlreadyEmbedded()
    encoder.encoder.layer = layers[-top_layers:]
    top = copy.deepcopy(encoder)
    encoder.embeddings = embeddings
    encoder.encoder.layer = layers[:-top_layers]
    return encoder, top


class FrozenLayers:
    """An `encoder` of the lower layers, which runs on a `device` at some `precision`.

    Each text goes through them once. Its states are kept on disk as float16, under the `identity`
    of the checkpoint. All checkpoints share one file of bounded size.
    """

    def __init__(self, encoder: Any, identity: str, device: torch.device, precision: str) -> None:
        self._encoder = encoder.to(device).eval()
        self._device = device
        self._precision = precision
        self._cache = BlobCache("layers", _cache_bytes())
        self._identity = digest([identity, len(encoder.encoder.layer), precision, _SECONDS.format])

    def states(self, tokens: list[Tokens]) -> list[Tensor]:
        """The output for each text, given its `tokens`. Shape of each: (tokens, width)."""
        keys = [self._key(row) for row in tokens]
        known = self._cache.get(keys)
        for key in keys:
            note_spared(key, _SECONDS.unpack_from(known[key])[0] if key in known else 0)
        missing = [
            row for key, row in dict(zip(keys, tokens, strict=True)).items() if key not in known
        ]
        for group in by_length(missing):
            found = self._compute([missing[position] for position in group])
            self._cache.put(found)
            known |= found
        width = self._encoder.config.hidden_size
        arrays = (np.frombuffer(known[key], np.float16, offset=_SECONDS.size) for key in keys)
        return [torch.from_numpy(array.reshape(-1, width).copy()) for array in arrays]

    def _key(self, tokens: Tokens) -> str:
        return f"{self._identity}/{digest(tokens)}"

    def _compute(self, tokens: list[Tokens]) -> dict[str, bytes]:
        started = time.perf_counter()
        filler = self._encoder.config.pad_token_id or 0
        ids, mask = padded([torch.tensor(row) for row in tokens], self._device, filler)
        with torch.no_grad(), autocast(self._device, self._precision):
            states = self._encoder(input_ids=ids, attention_mask=mask)[0].half().cpu()
        seconds = _SECONDS.pack((time.perf_counter() - started) / len(tokens))
        return {
            self._key(row): seconds + state[: len(row)].numpy().tobytes()
            for row, state in zip(tokens, states, strict=True)
        }


def _cache_bytes() -> int:
    gigabytes = os.environ.get(_SIZE_VARIABLE) or _DEFAULT_GIGABYTES
    if not re.fullmatch(r"\d+(\.\d+)?", gigabytes):
        raise CitebenchError(f"{_SIZE_VARIABLE} must be a number of gigabytes, not {gigabytes!r}.")
    return round(float(gigabytes) * _BYTES_OF_A_GIGABYTE)
