"""`citecast` as a citebench model."""

from math import log
from typing import Any, ClassVar, Literal

import numpy as np
import polars as pl
import torch
from pydantic import Field as Setting
from scipy import sparse
from sklearn.linear_model import PoissonRegressor
from torch import Tensor

from citebench import CitebenchError, Floats, Ints, Query, Training
from citebench.kit.saving import Learned
from citebench.kit.settings import TrainingSettings
from citebench.kit.trained import TrainedModel
from citebench.kit.training import Objective
from citebench_citecast.features import Features, Group
from citebench_citecast.field import Field, Standing
from citebench_citecast.likeness import word_counts
from citebench_citecast.network import Ensemble

# The 10th and 90th percentiles of a logistic distribution, in spreads.
_REACH = log(9)
# How much of a past cut's unforeseeable change in level is taken out of its labels.
_HINDSIGHT = 0.6
# The spread that this change adds again, for each year ahead.
_DRIFT = 0.05
# How much of a paper's lead over an average paper is expected to last, before anything is learned.
_PERSISTENCE = 0.8
# An interval includes both its ends, so with plain rounding it would cover well over 80%.
_INWARDS = 0.25
_AT_ONCE = 20_000
Batch = tuple[Tensor, Tensor, Tensor]


class CitecastSettings(TrainingSettings):
    DECOUPLED_DECAY = True
    QUICK: ClassVar[dict[str, Any]] = {"max_steps": 10, "members": 2}

    cuts: int = Setting(12, ge=1)
    cut_decay: float = Setting(0.8, gt=0, le=1)
    cut_rows: int = Setting(60_000, ge=1)
    members: int = Setting(8, ge=1)
    width: int = Setting(32, ge=1)
    penalty: float = Setting(60.0, ge=0)
    without: tuple[Group | Literal["growth", "short-windows"], ...] = ()
    epochs: int = Setting(1, ge=1)
    batch_size: int = Setting(192, ge=1)
    learning_rate: float = Setting(0.01, gt=0)
    weight_decay: float = Setting(0.1, ge=0)
    clip_norm: float = Setting(100.0, gt=0)


class Citecast(TrainedModel):
    """Learns from every cut, the latest ones with the windows that have ended."""

    Settings = CitecastSettings
    settings: CitecastSettings
    network: Ensemble
    COHORTS: ClassVar[bool] = False
    # The number of features, the horizon, and the slopes and intercept of ln(mean / median).
    features: Learned[int]
    horizon: Learned[int]
    mean_factor: Learned[list[float]]

    def make_network(self) -> Ensemble:
        return Ensemble(self.settings.members, self.features, self.settings.width, self.horizon)

    def fit(self, training: Training) -> None:
        super().fit(training)
        features, offsets, labels, weights = self._examples
        del self._examples
        # The mean is the median times a factor that grows with the spread. This fit makes the totals right.
        median, spread = self._infer(features, offsets)
        known = labels >= 0
        ratios = labels[known] / np.exp(median[known])
        shares = (weights[:, None] * np.exp(median))[known]
        factor = PoissonRegressor(alpha=1e-3).fit(
            _of_the_mean(median, spread)[known], ratios + 1e-9, shares
        )
        self.mean_factor = [*factor.coef_.tolist(), float(factor.intercept_)]

    def objective(self, training: Training) -> Objective[Batch]:
        settings = self.settings
        self._examples = features, offsets, labels, weights = self._gather(training)
        self.features = features.shape[1]
        self.horizon = training.horizon
        self.start_network()
        network = self.network
        network.centre.copy_(torch.from_numpy(features.mean(axis=0, dtype=np.float64)))
        network.scale.copy_(torch.from_numpy(features.std(axis=0, dtype=np.float64) + 1e-2))
        tensors = [
            torch.from_numpy(table).to(self.device, torch.float32)
            for table in (features, offsets, labels)
        ]
        ladder = np.cumsum(weights / weights.sum())[:-1]

        def batch(_: int, rng: np.random.Generator) -> list[Batch]:
            rows = torch.from_numpy(
                np.searchsorted(ladder, rng.random((settings.members, settings.batch_size)))
            )
            return [(tensors[0][rows], tensors[1][rows], tensors[2][rows])]

        def loss(part: Batch) -> Tensor:
            return network.loss(*part) + settings.penalty * network.size_of_inputs() / len(features)

        return Objective(max(60, round(3.5 * len(features) ** 0.5)), batch, loss)

    def predict(self, query: Query) -> pl.DataFrame:
        features, lead, field = self._describe(query, query.rows, word_counts(query.corpus))
        growth = 1 if "growth" in self.settings.without else field.growth(query.horizon)
        median, spread = self._infer(
            features, lead + np.log(field.ahead(query.rows, query.horizon) * growth)
        )
        *slopes, intercept = self.mean_factor
        middle = np.exp(median)
        reach = _REACH * np.sqrt(spread**2 + _DRIFT**2 * np.arange(1, query.horizon + 1))
        # Rounded, it is the median of the count. The trace of what was rounded away only orders equal papers.
        likely = np.rint(middle) + 0.002 * (middle - np.rint(middle) + 0.5)
        columns = {
            "prediction": likely,
            "lower": np.minimum(np.rint(np.exp(median - reach) + _INWARDS), np.rint(middle)),
            "upper": np.maximum(np.rint(np.exp(median + reach) - _INWARDS), likely),
            "expected": middle * np.exp(_of_the_mean(median, spread) @ slopes + intercept),
        }
        rising = {name: np.maximum.accumulate(values, axis=1) for name, values in columns.items()}
        return query.answer(
            **{name: values if query.stepwise else values[:, -1] for name, values in rising.items()}
        )

    def _gather(self, training: Training) -> tuple[Floats, Floats, Floats, Floats]:
        """The features, offsets, labels and weights of all cuts."""
        settings, horizon, tables = self.settings, training.horizon, list[tuple[Any, ...]]()
        last, words = (
            training.year if "short-windows" in settings.without else training.last_year,
            None,
        )
        for year in range(last, training.first_year - 1, -1):
            known = min(horizon, training.year + horizon - year)
            examples = training.examples(year, known)
            if examples.same_year:
                raise CitebenchError(
                    "citecast makes forecasts, and the published protocol of sequence asks for none."
                )
            if not len(examples):
                continue
            shorter = (
                []
                if examples.stepwise
                else [training.examples(year, step).labels for step in range(1, known)]
            )
            counts = np.column_stack([*shorter, examples.labels])
            words = word_counts(examples.corpus) if words is None else words
            chosen = np.linspace(
                0, len(examples) - 1, min(len(examples), settings.cut_rows)
            ).astype(np.int64)
            features, lead, field = self._describe(examples, examples.rows[chosen], words)
            ahead = field.ahead(examples.rows, horizon)
            if "growth" not in settings.without:
                realised = (np.diff(counts.sum(axis=0), prepend=0) + 20) / (
                    ahead.sum(axis=0)[:known] + 20
                )
                ahead[:, :known] *= realised**_HINDSIGHT
            labels = np.pad(counts[chosen], ((0, 0), (0, horizon - known)), constant_values=-1)
            tables.append(
                (
                    features,
                    lead + np.log(ahead[chosen]),
                    labels,
                    np.full(len(chosen), settings.cut_decay ** len(tables)),
                )
            )
            # Some cut must have whole windows.
            if len(tables) >= settings.cuts and known == horizon:
                break
        features, offsets, labels, weights = map(np.concatenate, zip(*tables, strict=True))
        return features, offsets, labels, weights

    def _describe(
        self, query: Query, rows: Ints, words: sparse.csr_matrix
    ) -> tuple[Floats, Floats, Field]:
        """The features of some rows, the lasting part of their lead, and their field."""
        standing = Standing(field := Field(query.corpus))
        alone = self.COHORTS and query.corpus.counts is not None
        table = Features(query.corpus, standing, rows, words, alone=alone).table(
            self.settings.without
        )
        return table, _PERSISTENCE * standing.recent[rows, None], field

    def _infer(self, features: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        self.network.eval()
        parts = []
        with torch.no_grad():
            for start in range(0, len(features), _AT_ONCE):
                inputs = (
                    torch.from_numpy(table[start : start + _AT_ONCE]).to(self.device, torch.float32)
                    for table in (features, offsets)
                )
                parts.append(torch.stack(self.network(*inputs)).mean(1))
        median, spread = torch.cat(parts, 1).double().cpu().numpy()
        return median, spread


def _of_the_mean(median: Floats, spread: Floats) -> Floats:
    return np.stack([spread, np.logaddexp(0, -median)], axis=-1)


class CohortSettings(CitecastSettings):
    """A cut gives only its new papers, so it takes more cuts."""

    cuts: int = Setting(30, ge=1)


class CohortCitecast(Citecast):
    Settings = CohortSettings
    COHORTS = True
