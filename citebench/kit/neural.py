"""The base of forecasting models that train a network on text vectors."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np
import polars as pl
import torch
from pydantic import Field, model_validator
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from citebench import metrics
from citebench.corpus import Corpus, Floats, Ints
from citebench.kit.devices import autocast, choose_device, has_bfloat16
from citebench.kit.saving import SavableModel
from citebench.kit.text import TFIDF, create_encoder, load_encoder, principal_axes
from citebench.kit.training import Objective, TrainingSettings, built_ahead, train
from citebench.progress import progress
from citebench.tasks import Examples, Query, Training

# What a model derives from a corpus, and what it derives from that for some targets.
Source = TypeVar("Source")
Inputs = TypeVar("Inputs")
# Below this width the products are too small to repay the conversions.
_BFLOAT16_WIDTH = 128


class NeuralSettings(TrainingSettings):
    """`preset=paper` starts from the values in `PAPER`; any other setting that is given still wins."""

    PAPER: ClassVar[dict[str, Any]] = {}

    preset: Literal["default", "paper"] = "default"
    cuts: int = Field(3, ge=1)
    text: str = Field("auto", min_length=1)
    text_width: int | None = Field(8, ge=1)
    width: int = Field(32, ge=1)
    max_valid: int = Field(4000, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        if values.get("preset") != "paper":
            return values
        if not cls.PAPER:
            raise ValueError("this model has no paper, so no preset=paper")
        return cls.PAPER | values


@dataclass(frozen=True)
class Part(Generic[Inputs]):
    """The network's inputs for the targets `query.rows[chosen]`: a batch, or as much of one as is encoded at once."""

    inputs: Inputs
    query: Query
    chosen: Ints

    @property
    def labels(self) -> Ints:
        assert isinstance(self.query, Examples)
        return self.query.labels[self.chosen]

    def log_labels(self, device: torch.device) -> Tensor:
        return torch.from_numpy(np.log1p(self.labels)).to(device, torch.float32)


class NeuralModel(SavableModel, Generic[Source, Inputs]):
    """Trains on the examples of `cuts` years, and keeps the weights with the best validation MALE."""

    settings: NeuralSettings
    # Settings in which less than the paper's value is a reduced budget.
    BUDGET: ClassVar[tuple[str, ...]] = ()
    PREDICTION_BATCH: ClassVar[int] = 256

    @abstractmethod
    def make_network(self, text_width: int) -> nn.Module:
        """A new network."""

    @abstractmethod
    def make_source(self, corpus: Corpus, text: Floats) -> Source:
        """What batches are built from, for queries of this corpus's year or earlier."""

    def study(self, source: Source, cuts: list[Examples]) -> None:
        """Take from the training examples what the network's start or its losses need."""

    @abstractmethod
    def make_parts(
        self, source: Source, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> Sequence[Part[Inputs]]:
        """The batch of the targets `query.rows[chosen]`, in order. With `rng` it is for training."""

    @abstractmethod
    def loss(self, part: Part[Inputs]) -> Tensor:
        """The mean loss of a part's targets."""

    @abstractmethod
    def outputs(self, part: Part[Inputs]) -> dict[str, Tensor]:
        """`prediction`, as ln(1 + count), and any columns to store beside it."""

    @cached_property
    def device(self) -> torch.device:
        return choose_device(self.context.device)

    @cached_property
    def precision(self) -> str:
        if self.settings.precision != "auto":
            return self.settings.precision
        return "bfloat16" if self.settings.width >= _BFLOAT16_WIDTH and has_bfloat16(self.device) else "float32"

    def fit(self, training: Training) -> None:
        objective = self.objective(training)
        train(self.network, objective, self.settings, self.context, self.notes)
        self.notes.device = str(self.device)
        self.notes.pretrained = None if self.encoder.name == TFIDF else self.encoder.name
        self.notes.reduced_budget = self._shortfall()
        parameters = sum(weights.numel() for weights in self.network.parameters())
        self.notes.details |= {"text": self.encoder.name, "precision": self.precision, "parameters": parameters}

    def objective(self, training: Training) -> Objective[tuple[Part[Inputs], float]]:
        """Set up the encoder and a new network, and return what they are to be trained on."""
        cuts, valid = training.recent(self.settings.cuts), training.valid
        self.encoder = create_encoder(self.settings.text, cuts[0].corpus, str(self.device))
        self._basis = principal_axes(self.encoder.vectors(cuts[0].corpus), self.settings.text_width)
        source = self._source(valid.corpus)
        torch.manual_seed(self.context.seed)
        self.network = self.make_network(self._basis.shape[1]).to(self.device)
        self.study(source, cuts)
        checked = np.unique(np.linspace(0, len(valid) - 1, min(len(valid), self.settings.max_valid)).astype(np.int64))

        @lru_cache(1)
        def plan(epoch: int) -> list[tuple[Examples, Ints]]:
            rng = np.random.default_rng([self.context.seed, epoch, 1])
            batches = [
                (examples, chosen)
                for examples in cuts
                for chosen in np.array_split(
                    rng.permutation(len(examples)), -(-len(examples) // self.settings.batch_size)
                )
            ]
            return [batches[index] for index in rng.permutation(len(batches))]

        steps_per_epoch = len(plan(0))

        def batch(step: int, rng: np.random.Generator) -> list[tuple[Part[Inputs], float]]:
            examples, chosen = plan(step // steps_per_epoch)[step % steps_per_epoch]
            return [(part, len(part.chosen) / len(chosen)) for part in self.make_parts(source, examples, chosen, rng)]

        def loss(weighted: tuple[Part[Inputs], float]) -> Tensor:
            part, share = weighted
            with autocast(self.device, self.precision):
                return self.loss(part) * share

        def error() -> float | None:
            if not len(valid):
                return None
            batches = [self.infer(parts) for parts in self._batches(source, valid, checked)]
            return metrics.male(valid.labels[checked], np.concatenate([columns["prediction"] for columns in batches]))

        return Objective(steps_per_epoch, batch, loss, error)

    def predict(self, query: Query) -> pl.DataFrame:
        source, order = self._source(query.corpus), np.argsort(query.rows)
        batches = []
        with progress("Predicting", len(query)) as bar:
            for parts in self._batches(source, query, order):
                batches.append(self.infer(parts))
                bar.advance(len(batches[-1]["prediction"]))
        back = np.argsort(order)
        return query.answer(**{name: np.concatenate([batch[name] for batch in batches])[back] for name in batches[0]})

    def infer(self, parts: Sequence[Part[Inputs]]) -> dict[str, Floats]:
        """The outputs for a batch, with `prediction` as a count."""
        self.network.eval()
        with torch.no_grad(), autocast(self.device, self.precision):
            outputs = [self.outputs(part) for part in parts]
        columns = {name: torch.cat([output[name] for output in outputs]).float().cpu().numpy() for name in outputs[0]}
        return columns | {"prediction": np.expm1(columns["prediction"].astype(np.float64).clip(0))}

    def write_state(self, folder: Path) -> None:
        self.encoder.save(folder / "text.safetensors")
        save_file(
            {"text_basis": torch.from_numpy(self._basis), **self.network.state_dict()}, folder / "network.safetensors"
        )

    def read_state(self, folder: Path) -> None:
        self.encoder = load_encoder(folder / "text.safetensors", str(self.device))
        weights = load_file(folder / "network.safetensors")
        self._basis = weights.pop("text_basis").numpy()
        self.network = self.make_network(self._basis.shape[1]).to(self.device)
        self.network.load_state_dict(weights)

    def _source(self, corpus: Corpus) -> Source:
        return self.make_source(corpus, self.encoder.vectors(corpus) @ self._basis)

    def _batches(self, source: Source, query: Query, chosen: Ints) -> Iterator[Sequence[Part[Inputs]]]:
        size = self.PREDICTION_BATCH

        def build(number: int) -> Sequence[Part[Inputs]]:
            return self.make_parts(source, query, chosen[number * size : (number + 1) * size], None)

        return built_ahead(build, range(-(-len(chosen) // size)), self.device)

    def _shortfall(self) -> str | None:
        paper = self.settings.PAPER
        used = self.settings.model_dump() | {"epochs": self.notes.details["epochs"]}
        less = [f"{name} {used[name]:g} (paper: {paper[name]})" for name in self.BUDGET if used[name] < paper[name]]
        return ", ".join(less) or None
