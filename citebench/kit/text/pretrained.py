"""Text vectors from a pretrained Transformer."""

from functools import cached_property
from typing import Any

import numpy as np
import torch

from citebench.data.corpus import Floats
from citebench.kit.devices import choose_device
from citebench.kit.pretrained import checkpoint_identity, load_checkpoint
from citebench.kit.text.encoder import TextEncoder


class PretrainedEncoder(TextEncoder):
    """A frozen `checkpoint` on a `device`: its last layer's mean over the first 128 tokens."""

    chunk_size = 512
    MAX_TOKENS = 128
    _BATCH = 16

    def __init__(self, checkpoint: str, device: str) -> None:
        self.name = checkpoint
        self._device = choose_device(device)

    @cached_property
    def _identity(self) -> str:
        return checkpoint_identity(self.name)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        tokenizer, network = load_checkpoint(
            self.name, "Check the network, or use --set text=tfidf: it needs no download."
        )
        return tokenizer, network.to(self._device)

    def encode(self, texts: list[str]) -> Floats:
        """The vectors of some `texts`, without the cache. Shape: (texts, width)."""
        tokenizer, network = self._loaded
        tokens = tokenizer(texts, truncation=True, max_length=self.MAX_TOKENS)["input_ids"]
        by_length = sorted(
            (row for row, text in enumerate(texts) if text), key=lambda row: len(tokens[row])
        )
        vectors = np.zeros((len(texts), network.config.hidden_size), np.float32)
        for start in range(0, len(by_length), self._BATCH):
            rows = by_length[start : start + self._BATCH]
            ids = {"input_ids": [tokens[row] for row in rows]}
            batch = tokenizer.pad(ids, return_tensors="pt").to(self._device)
            with torch.inference_mode():
                states = network(**batch).last_hidden_state
                summed = (states * batch["attention_mask"][..., None]).sum(1)
            vectors[rows] = torch.nn.functional.normalize(summed.float()).cpu().numpy()
        return vectors
