"""Text vectors from a pretrained Transformer."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from citebench.corpus import Floats
from citebench.errors import CitebenchError
from citebench.files import digest
from citebench.kit.text.encoder import TextEncoder


class PretrainedEncoder(TextEncoder):
    """A frozen transformers checkpoint: the mean of its last layer over the first 128 tokens."""

    chunk_size = 512
    MAX_TOKENS = 128
    _BATCH = 16

    def __init__(self, checkpoint: str, device: str) -> None:
        self.name, self._device = checkpoint, device

    @cached_property
    def _identity(self) -> str:
        # A local checkpoint can be trained further under the same name.
        local = sorted(Path(self.name).iterdir()) if Path(self.name).is_dir() else []
        return digest([self.name, self.MAX_TOKENS, [(path.name, path.stat().st_mtime_ns) for path in local]])

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import transformers  # takes seconds, and cached vectors do without it

        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name)
            network = transformers.AutoModel.from_pretrained(self.name)
        except (OSError, ValueError) as error:
            raise CitebenchError(
                f"Could not load the text encoder {self.name!r}: {str(error).splitlines()[0]} "
                "Check the name and the network, or use --set text=tfidf, which needs no download."
            ) from error
        return tokenizer, network.to(self._device).eval()

    def encode(self, texts: list[str]) -> Floats:
        tokenizer, network = self._loaded
        tokens = tokenizer(texts, truncation=True, max_length=self.MAX_TOKENS)["input_ids"]
        by_length = sorted((row for row, text in enumerate(texts) if text), key=lambda row: len(tokens[row]))
        vectors = np.zeros((len(texts), network.config.hidden_size), np.float32)
        for start in range(0, len(by_length), self._BATCH):
            rows = by_length[start : start + self._BATCH]
            batch = tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt").to(self._device)
            with torch.inference_mode():
                summed = (network(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
            vectors[rows] = torch.nn.functional.normalize(summed.float()).cpu().numpy()
        return vectors
