"""NAIP's checkpoint as a member of the model: its prompt, its frozen layers and its scorer."""

import polars as pl
import torch
from torch import Tensor

from citebench import CitebenchError
from citebench.kit.devices import choose_precision
from citebench.kit.frozen import FrozenLayers, grouped_inputs
from citebench.kit.pretrained import checkpoint_identity, load_checkpoint
from citebench_language.decoder import Scorer, split
from citebench_language.settings import NaipSettings

_PAPER = "Title: {}\nAbstract: {}"
_REQUEST = "\nCitation impact, 0 to 1:"


class Reader:
    """Loads the checkpoint that the `settings` name, onto the `device`.

    Attributes
    ----------
    checkpoint, network
        Its name, and what trains.
    width, layers, parameters
        The size of the checkpoint.
    """

    def __init__(self, settings: NaipSettings, device: torch.device) -> None:
        self.checkpoint = settings.checkpoint
        self._tokenizer, decoder = load_checkpoint(settings.checkpoint)
        config = decoder.config
        if config.model_type != "llama":
            raise CitebenchError(
                "NAIP needs a checkpoint of Llama's architecture, "
                f"and that of {settings.checkpoint!r} is {config.model_type!r}."
            )
        config.use_cache = False
        self._request = self._tokenizer.encode(_REQUEST, add_special_tokens=False)
        self._room = settings.max_tokens - len(self._request)
        if self._room < 1 or settings.max_tokens > config.max_position_embeddings:
            raise CitebenchError(
                f"max_tokens is {settings.max_tokens}, but must be from {len(self._request) + 1} "
                f"to {config.max_position_embeddings} for this checkpoint."
            )
        self.width: int = config.hidden_size
        self.layers: int = config.num_hidden_layers
        self.parameters: int = decoder.num_parameters()
        self._frozen = None
        if settings.train_layers:
            lower, decoder = split(decoder, settings.train_layers)
            identity = checkpoint_identity(settings.checkpoint)
            precision = choose_precision(settings.precision, self.width, device)
            self._frozen = FrozenLayers(lower, len(lower.layers), identity, device, precision)
        self.network = Scorer(decoder.to(device), settings.rank, settings.dropout)

    def tokens(self, papers: pl.DataFrame) -> list[list[int]]:
        """The prompt for each of the `papers`. A long text is cut off, and the request never."""
        texts = [_PAPER.format(*row) for row in papers["title", "abstract"].fill_null("").rows()]
        # A paper that spells out a control token gets its letters read.
        encoded = self._tokenizer(texts, split_special_tokens=True, verbose=False)
        return [tokens[: self._room] + self._request for tokens in encoded["input_ids"]]

    def encode(self, papers: pl.DataFrame) -> list[tuple[list[int], list[Tensor]]]:
        """The `papers` in groups of about one length: their positions, and the network's inputs."""
        return grouped_inputs(self.tokens(papers), self._frozen)
