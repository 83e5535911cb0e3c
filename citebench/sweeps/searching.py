"""Carries one search through its rounds of trials, and stores each score as it comes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from citebench._support.files import digest
from citebench._support.progress import log
from citebench.errors import CitebenchError, ModelError
from citebench.kit.settings import TrainingSettings
from citebench.runs import Result
from citebench.runs.runner import task_type
from citebench.runs.search import Scores, Search, Trial, Window, mean_score
from citebench.sweeps.dispatch import Dispatcher
from citebench.sweeps.job import Outcome
from citebench.sweeps.planning import Planner, WantedRun, configured_model
from citebench.sweeps.space import ROUND, SearchSpace
from citebench.sweeps.suite import WantedSearch
from citebench.tasks.rounding import with_whole_counts

# Is told the finished search, or why it stopped.
Receiver = Callable[[Search | CitebenchError], None]


def space_of(wanted: WantedSearch) -> SearchSpace:
    """What a `wanted` search may change. It is empty for a model with nothing to tune."""
    configured = configured_model(wanted.task, wanted.model, wanted.settings)
    return SearchSpace(configured.settings, list(wanted.settings))


class Searcher:
    """Does a `wanted` search with the jobs of a `planner`, and keeps it in the results `folder`.

    Unless it `stores`, it only reads that folder.

    Attributes
    ----------
    search
        The record, with whatever was stored of it.
    """

    def __init__(
        self, wanted: WantedSearch, planner: Planner, folder: Path, *, stores: bool = True
    ) -> None:
        self._wanted = wanted
        self._planner = planner
        self._folder = folder
        self._stores = stores
        self._task = task_type(wanted.task)
        if (metric := self._task.ranking_metric()) is None:
            raise CitebenchError(f"The task {wanted.task!r} has no metric to choose by.")
        self._metric = metric
        self._space = space_of(wanted)
        self.search = self._resumed(self._new_search())
        self._running = 0
        self._failures: list[tuple[Trial, CitebenchError]] = []

    def start(self, dispatcher: Dispatcher, rank: int, receive: Receiver) -> None:
        """Give the `dispatcher` the next trials at this `rank`. In the end, call `receive`."""
        try:
            if not self.search.is_finished and not self._unscored():
                self._add_round()
            unscored = self._unscored()
            jobs = [self._planner.job(run) for _, _, run in unscored]
        except CitebenchError as error:
            # A later round starts within the dispatcher, which has the rest of a sweep to do.
            receive(error)
            return
        if not unscored:
            receive(self._finished())
            return
        again = partial(self._end_round, dispatcher, rank, receive)
        self._running = len(unscored)
        for (trial, window, run), job in zip(unscored, jobs, strict=True):
            dispatcher.add(rank, run, job, partial(self._record, trial, window, again))

    def _finished(self) -> Search:
        if not self.search.is_finished:
            self.search.is_finished = True
            self._keep()
        return self.search

    def _keep(self) -> None:
        if self._stores:
            self.search.store(self._folder)

    def _runs(self, values: dict[str, Any]) -> list[WantedRun]:
        """The fit with these `values` on each window."""
        wanted = self._wanted
        settings = wanted.settings | values
        return [
            WantedRun(wanted.task, data, wanted.model, settings, wanted.seed, wanted.options)
            for data in wanted.data
        ]

    def _new_search(self) -> Search:
        wanted = self._wanted
        planned = [self._planner.job(run).planned for run in self._runs({})]
        windows = list(map(_window_of, planned))
        if len({window.name for window in windows}) < len(windows):
            raise CitebenchError("Two of the data sets have the same name. Name each only once.")
        first, space = planned[0], self._space.describe()
        return Search(
            task=wanted.task,
            model=first.model,
            model_version=first.model_version,
            seed=wanted.seed,
            key=digest([[each.key for each in planned], list(space.items())]),
            metric=self._metric.name,
            lower_is_better=bool(self._metric.lower_is_better),
            fixed={name: first.settings[name] for name in wanted.settings},
            space=space,
            windows=windows,
            simulated=any(each.simulated for each in planned),
            budget=wanted.trials,
        )

    def _resumed(self, search: Search) -> Search:
        """A search with another budget has the same trials, as far as it goes."""
        own = search.path_in(self._folder)
        for path in sorted(own.parent.glob(f"{search.model}-{search.key}-*.json")):
            if (stored := _stored_at(path)) is None:
                continue
            if path == own and stored.is_finished:
                return stored
            trials = stored.trials[: search.budget]
            if _progress(trials) > _progress(search.trials):
                search.trials = trials
        return search

    def _unscored(self) -> list[tuple[Trial, str, WantedRun]]:
        return [
            (trial, window.name, run)
            for trial in self.search.trials
            if not trial.error
            for window, run in zip(self.search.windows, self._runs(trial.settings), strict=True)
            if window.name not in trial.as_given
        ]

    def _add_round(self) -> None:
        """Choose the trials that complete the present round, if budget and space allow any."""
        search = self.search
        trials, before = search.trials, len(search.trials)
        if not trials:
            trials.append(self._trial({}))
        first = before // ROUND * ROUND
        end = min(first + ROUND, search.budget)
        earlier = [(trial.settings, search.loss(trial.score)) for trial in trials[:first]]
        draws, refusal = self._space.draws(earlier, search.seed), None
        while len(trials) < end and (values := next(draws, None)) is not None:
            try:
                trial = self._trial(values)
            except CitebenchError as error:
                refusal = error  # such as two values that do not go together
                continue
            if trial.configuration not in {each.configuration for each in trials}:
                trials.append(trial)
        if refusal and len(trials) == 1:
            raise CitebenchError(f"The model takes no settings from its SPACE. {refusal}")

    def _trial(self, values: dict[str, Any]) -> Trial:
        wanted = self._wanted
        fixed = configured_model(wanted.task, wanted.model, wanted.settings).settings
        if isinstance(fixed, TrainingSettings):
            unused = fixed.model_copy(update=values).unused()
            values = {name: value for name, value in values.items() if name not in unused}
        configured = configured_model(wanted.task, wanted.model, wanted.settings | values)
        return Trial(settings=values, configuration=configured.configuration)

    def _record(
        self, trial: Trial, window: str, end_round: Callable[[], None], outcome: Outcome
    ) -> None:
        if isinstance(outcome, CitebenchError):
            self._failures.append((trial, outcome))
        else:
            self._score(trial, window, outcome)
            self._keep()
        self._running -= 1
        if not self._running:
            end_round()

    def _score(self, trial: Trial, window: str, result: Result) -> None:
        """Rounding follows the fit, so each fit is scored both ways."""
        search = self.search
        trial.as_given = self._with(trial.as_given, window, result["total"].get(search.metric))
        if self._task.predicts_counts:
            rounded = self._metric.of(with_whole_counts(result.table()))
            trial.rounded = self._with(trial.rounded, window, rounded)
            plain, whole = (
                search.loss(mean_score(each)) for each in (trial.as_given, trial.rounded)
            )
            trial.whole_counts = whole < plain
        trial.seconds = round(trial.seconds + sum(result.seconds.values()), 1)

    def _with(self, scores: Scores, window: str, score: float | None) -> Scores:
        """In the order of the windows, whichever ended first."""
        known = scores | {window: score}
        return {each.name: known[each.name] for each in self.search.windows if each.name in known}

    def _end_round(self, dispatcher: Dispatcher, rank: int, receive: Receiver) -> None:
        """A trial whose model fails is spent. Any other fault may pass, and stops the search."""
        failures, self._failures = self._failures, []
        for trial, error in failures:
            if trial is self.search.trials[0] or not isinstance(error, ModelError):
                receive(error)
                return
        for trial, error in failures:
            trial.error = str(error)
        self._keep()
        self.start(dispatcher, rank, receive)


def _stored_at(path: Path) -> Search | None:
    """The search at `path`, unless the file is damaged or holds another than its name says."""
    try:
        stored = Search.load(path)
    except CitebenchError as error:
        log.warning("%s Its trials are not used.", error)
        return None
    return stored if stored.file_name == path.name else None


def _window_of(planned: Result) -> Window:
    year = planned.years.get("scored")
    name = f"{planned.data} {year}" if year else planned.data
    return Window(
        name=name, data=planned.data, years=planned.years, fingerprint=planned.fingerprint
    )


def _progress(trials: list[Trial]) -> int:
    return sum(len(trial.as_given) + bool(trial.error) for trial in trials)
