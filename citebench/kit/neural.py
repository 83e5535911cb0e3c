"""The base of forecasting models that train a network."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Generic, TypeVar

import numpy as np
import polars as pl
import torch
from pydantic import Field
from torch import Tensor

from citebench import metrics
from citebench._support.progress import progress
from citebench.data.corpus import Corpus, Floats, Ints
from citebench.kit.devices import autocast
from citebench.kit.network import NetworkModel, NetworkSettings
from citebench.kit.training import Objective, built_ahead
from citebench.tasks import Examples, Query, Training

# What a model derives from a corpus, and what it derives from that for some targets.
Source = TypeVar("Source")
Inputs = TypeVar("Inputs")
# With fewer validation targets, chance would pick the weights, so the last are kept.
_FEWEST_VALID = 20


class NeuralSettings(NetworkSettings):
    cuts: int = Field(2, ge=1)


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


class NeuralModel(NetworkModel, Generic[Source, Inputs]):
    """Trains on the examples of `cuts` years, and keeps the weights with the best validation MALE."""

    settings: NeuralSettings
    PREDICTION_BATCH: ClassVar[int] = 256

    def prepare(self, cuts: list[Examples]) -> None:
        """Settle what the network's shape and the sources depend on. What `notes.details` holds is saved."""

    @abstractmethod
    def make_source(self, corpus: Corpus) -> Source:
        """What batches are built from, for queries of this corpus's year or earlier."""

    def study(self, source: Source, cuts: list[Examples]) -> None:
        """Take from the training examples what the network's start or its losses need."""

    @abstractmethod
    def make_parts(
        self, source: Source, query: Query, chosen: Ints, rng: np.random.Generator | None
    ) -> Sequence[Part[Inputs]]:
        """The batch of the targets `query.rows[chosen]`. With `rng` it is for training."""

    @abstractmethod
    def loss(self, part: Part[Inputs]) -> Tensor:
        """The mean loss of a part's targets."""

    @abstractmethod
    def outputs(self, part: Part[Inputs]) -> dict[str, Tensor]:
        """`prediction`, as ln(1 + count), and any columns to store beside it."""

    def objective(self, training: Training) -> Objective[tuple[Part[Inputs], float]]:
        cuts, valid = training.recent(self.settings.cuts), training.valid
        valid = [examples for examples in valid if examples.year >= cuts[-1].year]
        self.prepare(cuts)
        source = self.make_source(
            max(cuts[:1] + valid[:1], key=lambda examples: examples.year).corpus
        )
        torch.manual_seed(self.context.seed)
        self.network = self.make_network().to(self.device)
        self.study(source, cuts)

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
        # Every target weighs the same, so a tiny cohort's step counts for less.
        mean_batch = sum(map(len, cuts)) / steps_per_epoch

        def batch(step: int, rng: np.random.Generator) -> list[tuple[Part[Inputs], float]]:
            examples, chosen = plan(step // steps_per_epoch)[step % steps_per_epoch]
            return [
                (part, len(part.chosen) / mean_batch)
                for part in self.make_parts(source, examples, chosen, rng)
            ]

        def loss(weighted: tuple[Part[Inputs], float]) -> Tensor:
            part, share = weighted
            with autocast(self.device, self.precision):
                return self.loss(part) * share

        return Objective(steps_per_epoch, batch, loss, lambda: self._error(source, valid))

    def _error(self, source: Source, valid: list[Examples]) -> float | None:
        """MALE on an even sample of about `max_valid` validation targets."""
        truth, predictions, total = [], [], sum(map(len, valid))
        if total < _FEWEST_VALID:
            return None
        for examples in valid:
            size = min(len(examples), -(-self.settings.max_valid * len(examples) // total))
            chosen = np.linspace(0, len(examples) - 1, size).astype(np.int64)
            for parts in self._batches(source, examples, chosen):
                scored = examples.scored[np.concatenate([part.chosen for part in parts])]
                truth.append(np.concatenate([part.labels for part in parts])[scored])
                predictions.append(self.infer(parts)["prediction"][scored])
        return metrics.male(np.concatenate(truth), np.concatenate(predictions))

    def predict(self, query: Query) -> pl.DataFrame:
        batches, order = [], []
        with progress("Predicting", len(query)) as bar:
            for parts in self._batches(
                self.make_source(query.corpus), query, np.argsort(query.rows)
            ):
                batches.append(self.infer(parts))
                order += [part.chosen for part in parts]
                bar.advance(len(batches[-1]["prediction"]))
        back = np.argsort(np.concatenate(order))
        return query.answer(
            **{
                name: np.concatenate([batch[name] for batch in batches])[back]
                for name in batches[0]
            }
        )

    def infer(self, parts: Sequence[Part[Inputs]]) -> dict[str, Floats]:
        """The outputs for a batch, with `prediction` as a count."""
        self.network.eval()
        with torch.no_grad(), autocast(self.device, self.precision):
            outputs = [self.outputs(part) for part in parts]
        columns = {
            name: torch.cat([output[name] for output in outputs]).float().cpu().numpy()
            for name in outputs[0]
        }
        return columns | {"prediction": np.expm1(columns["prediction"].astype(np.float64).clip(0))}

    def _batches(
        self, source: Source, query: Query, chosen: Ints
    ) -> Iterator[Sequence[Part[Inputs]]]:
        size = self.PREDICTION_BATCH

        def build(number: int) -> Sequence[Part[Inputs]]:
            return self.make_parts(source, query, chosen[number * size : (number + 1) * size], None)

        return built_ahead(build, range(-(-len(chosen) // size)), self.device)
