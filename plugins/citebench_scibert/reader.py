"""A checkpoint as a member of a model: its tokenizer, its frozen layers and those that train."""

import torch
from torch import Tensor

from citebench import CitebenchError
from citebench.kit.devices import choose_precision
from citebench.kit.frozen import FrozenLayers, grouped_inputs
from citebench.kit.pretrained import checkpoint_identity, load_checkpoint
from citebench_scibert.network import Regressor, split
from citebench_scibert.settings import ScibertSettings

_ADVICE = (
    "Nothing is run in their place. `specter` is the same model on other weights; "
    "--set checkpoint=... takes any."
)


class Reader:
    """Loads the checkpoint that the `settings` name, with its frozen layers on the `device`.

    Attributes
    ----------
    checkpoint, network
        Its name, and its layers that train, with a new linear head.
    width, precision
        The width of the checkpoint, and the precision that it runs at.
    separator
        The token that the checkpoint expects between the parts of a text, or else a space.
    """

    def __init__(self, settings: ScibertSettings, device: torch.device) -> None:
        self._settings = settings
        self.checkpoint = settings.checkpoint
        self._tokenizer, encoder = load_checkpoint(settings.checkpoint, _ADVICE)
        most = min(encoder.config.max_position_embeddings, self._tokenizer.model_max_length)
        if settings.max_tokens > most:
            raise CitebenchError(
                f"max_tokens is {settings.max_tokens}, but the checkpoint reads at most {most}."
            )
        self.separator: str = self._tokenizer.sep_token or " "
        self._layers: int = encoder.config.num_hidden_layers
        self.width: int = encoder.config.hidden_size
        self.precision = choose_precision(settings.precision, self.width, device)
        self._frozen = None
        if settings.train_layers:
            lower, encoder = split(encoder, settings.train_layers)
            identity = checkpoint_identity(settings.checkpoint)
            layers = len(lower.encoder.layer)
            self._frozen = FrozenLayers(lower, layers, identity, device, self.precision)
        encoder.pooler = None
        self.network = Regressor(encoder)

    def encode(self, texts: list[str]) -> list[tuple[list[int], list[Tensor]]]:
        """The `texts` in groups of about one length: their positions, and the network's inputs."""
        encoded = self._tokenizer(texts, truncation=True, max_length=self._settings.max_tokens)
        return grouped_inputs(encoded["input_ids"], self._frozen)

    def shortfalls(self) -> list[str]:
        """How it falls short of training the whole checkpoint."""
        trained = self._settings.train_layers
        return [f"only the top {trained} of {self._layers} layers train"] if trained else []
