"""A checkpoint with a linear head, for any task that gives it texts."""

import torch
from torch import Tensor

from citebench import CitebenchError
from citebench.kit.network import NetworkModel
from citebench.kit.pretrained import checkpoint_identity, load_checkpoint
from citebench_scibert.network import FrozenLayers, Regressor, by_length, split
from citebench_scibert.settings import ReaderSettings

_ADVICE = "Nothing is run in their place. `specter` is the same model on other weights; --set checkpoint=... takes any."


class Reader(NetworkModel):
    settings: ReaderSettings
    network: Regressor
    BUDGET = ("max_tokens",)

    @property
    def width(self) -> int:
        return self._width

    def make_network(self) -> Regressor:
        settings = self.settings
        self.notes.pretrained = settings.checkpoint
        self._tokenizer, encoder = load_checkpoint(settings.checkpoint, _ADVICE)
        self._width, self._frozen = encoder.config.hidden_size, None
        self.notes.details["layers"] = encoder.config.num_hidden_layers
        if settings.max_tokens > (
            most := min(encoder.config.max_position_embeddings, self._tokenizer.model_max_length)
        ):
            raise CitebenchError(
                f"max_tokens is {settings.max_tokens}, but the checkpoint reads at most {most}."
            )
        if settings.train_layers:
            lower, encoder = split(encoder, settings.train_layers)
            self._frozen = FrozenLayers(
                lower, checkpoint_identity(settings.checkpoint), self.device, self.precision
            )
        encoder.pooler = None
        return Regressor(encoder)

    def encode(self, texts: list[str]) -> list[tuple[list[int], list[Tensor]]]:
        """The network's inputs, in groups of about one length, each with its texts' positions."""
        tokens = self._tokenizer(texts, truncation=True, max_length=self.settings.max_tokens)[
            "input_ids"
        ]
        rows = (
            self._frozen.states(tokens) if self._frozen else [torch.tensor(row) for row in tokens]
        )
        return [(group, [rows[position] for position in group]) for group in by_length(tokens)]

    def shortfalls(self) -> list[str]:
        trained, layers = self.settings.train_layers, self.notes.details["layers"]
        return [f"only the top {trained} of {layers} layers train"] * bool(
            trained
        ) + super().shortfalls()
