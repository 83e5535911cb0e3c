"""The predictor of a task that names none: fit on its training data, and answer its queries."""

from dataclasses import dataclass
from functools import partial

from citebench.forecasting.forecast import Forecast
from citebench.forecasting.predictor import Predictor
from citebench.forecasting.saved import Provenance, SavedForecaster
from citebench.runs.runner import open_task
from citebench.tasks import Options, Task
from citebench.tasks.exhibits import Exhibit


@dataclass(frozen=True)
class TargetFacts:
    """What a report tells of predictions for a task's own targets, which are no forecast.

    Attributes
    ----------
    years, remarks, simulated
        As the task has them.
    scores
        The task's metrics over all targets. None for a loaded model, which may have seen them.
    exhibits
        The task's figures and tables, by title.
    """

    years: dict[str, int]
    remarks: list[str]
    simulated: bool
    scores: dict[str, int | float | None] | None
    exhibits: dict[str, Exhibit]


class DefaultPredictor(Predictor):
    """Gives the answers to the queries of a run. A task can offer `predict` no others."""

    def predict(self) -> Forecast:
        """The task's key and the model's columns, with a row for each target."""
        request = self.request
        options = Options(
            horizon=request.horizon,
            max_targets=request.max_targets,
            last_full_year=request.last_full_year,
        )
        task = open_task(request.task, request.data, options, request.model.spec.task)
        horizon = task.years.get("horizon", request.horizon)
        if request.loaded:
            request.loaded.provenance.require_horizon(horizon)
        forecaster = request.loaded or self._fit(task, horizon)
        fitted = forecaster.main
        with fitted.configured.checking():
            answers = task.ask(partial(fitted.configured.predict, fitted.model))
            table = task.with_truth(answers)
        scores = None if request.loaded else task.score(table)["total"]
        facts = TargetFacts(task.years, task.remarks, task.simulated, scores, task.exhibits(table))
        return Forecast(table.select(answers.columns), task.data_name, forecaster, facts=facts)

    def _fit(self, task: Task, horizon: int | None) -> SavedForecaster:
        identity = [task.version, task.fingerprint, task.years, vars(task.options)]
        fitted = self.request.fit(task.training(), identity)
        provenance = Provenance(data=task.data_name, horizon=horizon)
        return self.request.forecaster({self.request.task: fitted}, provenance)
