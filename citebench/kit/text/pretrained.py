"""Text vectors from a pretrained Transformer."""

from functools import cached_property
from typing import Any

import numpy as np
import torch

from citebench.data.corpus import Floats
from citebench.kit.devices import autocast, choose_device, choose_precision
from citebench.kit.pretrained import TOKENS_AT_ONCE, by_length, checkpoint_identity, load_checkpoint
from citebench.kit.text.encoder import TextEncoder

# That of MiniLM. Loading a checkpoint to learn its own would take seconds, even with all cached.
_USUAL_WIDTH = 384
# The states of this many tokens stay in a core's cache. Faster products need more to keep busy.
# A batch's size moves a vector's last digits, so it must not depend on the number of threads.
_TOKENS_IN_FLOAT32 = 512


class PretrainedEncoder(TextEncoder):
    """A frozen `checkpoint`: its last layer's mean over the first 128 tokens.

    It runs on a `device`, at the `precision` `float32`, `bfloat16` or `auto`.
    """

    chunk_size = 512
    MAX_TOKENS = 128

    def __init__(self, checkpoint: str, device: str, precision: str = "float32") -> None:
        self.name = checkpoint
        self._device = choose_device(device)
        self.precision = choose_precision(precision, _USUAL_WIDTH, self._device)

    @cached_property
    def _identity(self) -> str:
        identity = checkpoint_identity(self.name)
        return identity if self.precision == "float32" else f"{identity}-{self.precision}"

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        tokenizer, network = load_checkpoint(
            self.name, "Check the network, or use --set text=tfidf: it needs no download."
        )
        if self.precision == "bfloat16":
            # Autocast would convert these weights again for each batch.
            for layer in network.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.bfloat16()
        return tokenizer, network.to(self._device)

    def encode(self, texts: list[str]) -> Floats:
        """The vectors of some `texts`, without the cache. Shape: (texts, width)."""
        tokenizer, network = self._loaded
        tokens = tokenizer(texts, truncation=True, max_length=self.MAX_TOKENS)["input_ids"]
        with_text = np.flatnonzero([text != "" for text in texts])
        vectors = np.zeros((len(texts), network.config.hidden_size), np.float32)
        for group in by_length([tokens[row] for row in with_text], self._tokens_at_once()):
            rows = with_text[group]
            ids = {"input_ids": [tokens[row] for row in rows]}
            batch = tokenizer.pad(ids, return_tensors="pt").to(self._device)
            with torch.inference_mode(), autocast(self._device, self.precision):
                states = network(**batch).last_hidden_state.float()
            summed = (states * batch["attention_mask"][..., None]).sum(1)
            vectors[rows] = torch.nn.functional.normalize(summed).cpu().numpy()
        return vectors

    def _tokens_at_once(self) -> int:
        if self._device.type == "cpu" and self.precision == "float32":
            return _TOKENS_IN_FLOAT32
        return TOKENS_AT_ONCE
