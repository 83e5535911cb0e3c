"""`citecast` as a citebench model."""

from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn.functional import embedding

from citebench import Floats, Ints, Query, Training
from citebench.kit.saving import Learned
from citebench.kit.trained import TrainedModel
from citebench.kit.training import Objective
from citebench_citecast.distribution import Distribution, fit_mean_factor
from citebench_citecast.field import Field
from citebench_citecast.inputs import Inputs, TrainingSet
from citebench_citecast.network import Ensemble
from citebench_citecast.settings import CitecastSettings, CohortSettings

# An epoch has this many steps times the square root of the number of examples.
_STEPS_PER_ROOT = 3.5
_FEWEST_STEPS = 60
_LEAST_DEVIATION = 1e-2
_ROWS_AT_ONCE = 20_000
# Inputs, offsets and labels, with rows of its own for each member.
DrawnRows = list[Tensor]


class Citecast(TrainedModel):
    """Learns from every cut, the latest ones with the windows that have ended.

    Attributes
    ----------
    COLD_START
        Whether the targets are a year's new papers.
    features, horizon
        The numbers of the network's inputs, and of the years that it forecasts.
    mean_factor
        The coefficients that turn a median into a mean; see `Distribution.means`.
    """

    Settings = CitecastSettings
    COLD_START: ClassVar[bool] = False
    settings: CitecastSettings
    network: Ensemble
    features: Learned[int]
    horizon: Learned[int]
    mean_factor: Learned[list[float]]

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self.settings, cold_start=self.COLD_START)

    def make_network(self) -> Ensemble:
        """A new ensemble."""
        return Ensemble(self.settings.members, self.features, self.settings.width, self.horizon)

    def fit(self, training: Training) -> None:
        """Train the ensemble on the cuts of the `training`, and then fit the means to them."""
        examples = self._inputs.to_train(training)
        self.features = examples.features.shape[1]
        self.horizon = training.horizon
        super().fit(examples)
        fitted = self._infer(examples.features, examples.offsets)
        self.mean_factor = fit_mean_factor(fitted, examples.labels, examples.weights)

    def objective(self, training: TrainingSet) -> Objective[DrawnRows]:
        """Each member draws its own batches from the `training`, by the examples' weights."""
        settings, features = self.settings, training.features
        self.start_network()
        network = self.network
        deviations = features.std(axis=0, dtype=np.float64) + _LEAST_DEVIATION
        network.centre.copy_(torch.from_numpy(features.mean(axis=0, dtype=np.float64)))
        network.scale.copy_(torch.from_numpy(deviations))
        inputs = network.standardise(self._tensor(features))
        tensors = [inputs, self._tensor(training.offsets), self._tensor(training.labels)]
        boundaries = np.cumsum(training.weights / training.weights.sum())[:-1]

        def batch(_: int, rng: np.random.Generator) -> list[DrawnRows]:
            draws = rng.random((settings.members, settings.batch_size))
            rows = torch.from_numpy(np.searchsorted(boundaries, draws)).to(self.device)
            return [[embedding(rows, tensor) for tensor in tensors]]  # a quick `tensor[rows]`

        def loss(part: DrawnRows) -> Tensor:
            return network.loss(*part) + settings.penalty * network.input_penalty() / len(features)

        steps = max(_FEWEST_STEPS, round(_STEPS_PER_ROOT * len(features) ** 0.5))
        return Objective(steps, batch, loss, builds_ahead=False)

    def predict(self, query: Query) -> pl.DataFrame:
        """For each target of the `query`, the median, an 80% interval and the mean."""
        field = Field(query.corpus)
        distribution = self._forecast(field, query.rows)
        factors = self._to_total_of(field)
        means = distribution.means(self.mean_factor) * factors
        columns = distribution.scaled(factors).columns(means)
        if not query.stepwise:
            columns = {name: values[:, -1] for name, values in columns.items()}
        return query.answer(**columns)

    def _to_total_of(self, field: Field) -> Floats:
        """For each year, the factor that holds the total of all papers to an uneven field's.

        There a cut can be unlike all that the network saw, so it is trusted only with the shares.
        """
        rows = self._inputs.all_targets(field) if field.is_uneven else None
        if rows is None:
            return np.ones(self.horizon)
        totals = self._inputs.rates(field, rows, self.horizon).sum(axis=0).cumsum()
        return totals / self._forecast(field, rows).means(self.mean_factor).sum(axis=0)

    def _forecast(self, field: Field, rows: Ints) -> Distribution:
        return self._infer(*self._inputs.to_forecast(field, rows, self.horizon))

    @torch.no_grad()
    def _infer(self, features: Floats, offsets: Floats) -> Distribution:
        """The mean of the members' log medians, and of their spreads."""
        self.network.eval()
        chunks = []
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            inputs = self.network.standardise(self._tensor(features[rows]))
            by_member = self.network(inputs, self._tensor(offsets[rows]))
            chunks.append(torch.stack(by_member).mean(1))
        return Distribution(*torch.cat(chunks, 1).double().cpu().numpy())

    def _tensor(self, values: Floats | Ints) -> Tensor:
        return torch.from_numpy(values).to(self.device, torch.float32)


class CohortCitecast(Citecast):
    """For cold start."""

    Settings = CohortSettings
    COLD_START = True
