"""Takes the experiments of a suite to their results: first any tuning, then the test."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from polars.exceptions import PolarsError

from citebench._support.progress import log
from citebench.errors import CitebenchError, UnsuitableDataError, blame
from citebench.metrics.metric import signed_loss
from citebench.runs import Result
from citebench.runs.runner import task_type
from citebench.runs.search import Search
from citebench.runs.verification import require_same_scores
from citebench.sweeps.dispatch import Dispatcher
from citebench.sweeps.job import Job, Outcome
from citebench.sweeps.planning import Planner, WantedRun
from citebench.sweeps.searching import Searcher, space_of
from citebench.sweeps.suite import Experiment
from citebench.sweeps.summary import Summary

Receiver = Callable[[Result], None]


class Experimenter:
    """Gives a `dispatcher` the jobs of a `planner` whose results are not in the `folder`.

    Unless it `stores`, it writes nothing there.
    """

    def __init__(
        self, folder: Path, planner: Planner, dispatcher: Dispatcher, *, stores: bool
    ) -> None:
        self._folder = folder
        self._planner = planner
        self._dispatcher = dispatcher
        self._stores = stores
        self._summary = Summary()
        # By a run's place in the folder: its result, or else those who wait for it.
        self._results: dict[Path, Result] = {}
        self._receivers: dict[Path, list[Receiver]] = {}
        self._models: set[tuple[str, str]] = set()
        self._incomplete: set[tuple[str, object]] = set()

    def run(self, experiments: list[Experiment]) -> Summary:
        """Do the `experiments`. Those without a search come first, then each search in turn."""
        self._models = {(each.task, each.model) for each in experiments}
        searched: dict[str, list[Experiment]] = {}
        for experiment in experiments:
            if experiment.search:
                searched.setdefault(repr(experiment.search), []).append(experiment)
            elif experiment.has_grid:
                self._try_grid(experiment)
            else:
                self._test(experiment, 0, experiment.candidates[0])
        for rank, waiting in enumerate(searched.values(), 1):
            self._search_for(waiting, rank)
        for wanted in self._dispatcher.finish():
            self._summary.pending.append(str(wanted))
            self._incomplete.add((wanted.task, wanted.model))
        return self._summary

    def complete_models(self) -> set[tuple[str, str]]:
        """Each task and model of which no run failed or is pending."""
        return self._models - self._incomplete

    def _test(
        self, experiment: Experiment, rank: int, settings: dict[str, Any], **labels: Any
    ) -> None:
        for seed in experiment.seeds:
            self._want(_run_of(experiment, settings, seed, **labels), rank)

    def _try_grid(self, experiment: Experiment) -> None:
        """With a trial missing, another may yet win, and would be a second look at the test."""
        on_validation = replace(experiment, options=replace(experiment.options, split="valid"))
        candidates, seed = experiment.candidates, experiment.seeds[0]
        trials = [_run_of(on_validation, settings, seed) for settings in candidates]
        losses: dict[int, float] = {}

        def note(number: int, result: Result) -> None:
            losses[number] = _loss(result)
            if len(losses) == len(trials):
                winner = min(sorted(losses), key=losses.__getitem__)
                self._test(experiment, 0, candidates[winner], trials=len(trials))

        for number, trial in enumerate(trials):
            self._want(trial, 0, partial(note, number))

    def _search_for(self, experiments: list[Experiment], rank: int) -> None:
        """The `experiments` all wait for one search."""
        first = experiments[0]
        assert first.search
        try:
            with blame("Planning its search failed"):
                if not space_of(first.search):
                    for experiment in experiments:
                        self._test(experiment, 0, experiment.candidates[0])
                    return
                searcher = Searcher(first.search, self._planner, self._folder, stores=self._stores)
                searcher.start(
                    self._dispatcher, rank, partial(self._test_winner, experiments, rank)
                )
        except CitebenchError as error:
            # If the search's own data is unsuitable, the runs that wait for it have failed.
            is_own_data = first.search.data == (first.data,)
            self._test_winner(experiments, rank, error if is_own_data else CitebenchError(error))

    def _test_winner(
        self, experiments: list[Experiment], rank: int, end: Search | CitebenchError
    ) -> None:
        for experiment in experiments:
            fixed = experiment.candidates[0]
            for seed in experiment.seeds:
                if isinstance(end, CitebenchError):
                    self._give_up(_run_of(experiment, fixed, seed), end)
                else:
                    wanted = _run_of(experiment, fixed | end.winner.settings, seed, **end.labels())
                    self._want(wanted, rank, search=end)

    def _want(
        self,
        wanted: WantedRun,
        rank: int,
        receive: Receiver | None = None,
        search: Search | None = None,
    ) -> None:
        """Queue a run, unless the sweep has met it before or its result is stored."""
        try:
            job = self._planner.job(wanted)
            if receive and job.planned.ranked_by is None:
                raise CitebenchError(
                    "This task has no metric to choose by, so no grid. "
                    "Name the settings as variants."
                )
            if search:
                search.require_winner(job.planned)
        except CitebenchError as error:
            self._give_up(wanted, error)
            return
        place = job.planned.path_in(self._folder)
        if place not in self._receivers:
            self._receivers[place] = []
            if stored := _stored(job, self._folder):
                self._results[place] = stored
                self._summary.current.append(stored)
            else:
                self._dispatcher.add(rank, wanted, job, partial(self._store, wanted, place))
        if receive and place in self._results:
            receive(self._results[place])
        elif receive:
            self._receivers[place].append(receive)

    def _store(self, wanted: WantedRun, place: Path, outcome: Outcome) -> None:
        if isinstance(outcome, CitebenchError):
            self._note_failure(wanted, outcome)
            return
        # The predictions of thousands of runs would not fit in memory.
        self._results[place] = result = outcome.store(self._folder).holding(None)
        self._summary.ran.append(result)
        for receive in self._receivers[place]:
            receive(result)

    def _give_up(self, wanted: WantedRun, error: CitebenchError) -> None:
        if isinstance(error, UnsuitableDataError):
            self._summary.unsuitable[str(wanted)] = str(error)
        else:
            log.warning("Failed: %s. %s", wanted, error)
            self._note_failure(wanted, error)

    def _note_failure(self, wanted: WantedRun, error: CitebenchError) -> None:
        self._summary.failed[str(wanted)] = str(error)
        self._incomplete.add((wanted.task, wanted.model))


def _run_of(
    experiment: Experiment, settings: dict[str, Any], seed: int, **labels: Any
) -> WantedRun:
    own_labels = {"variant": experiment.variant, "whole_counts": experiment.whole_counts}
    return WantedRun(
        experiment.task,
        experiment.data,
        experiment.model,
        settings,
        seed,
        experiment.options,
        experiment.digits,
        own_labels | labels,
    )


def _loss(result: Result) -> float:
    """The ranking metric, with the sign that makes lower better; infinite if it is undefined."""
    metric = task_type(result.task).ranking_metric()
    assert metric
    return signed_loss(result["total"].get(metric.name), metric.lower_is_better)


def _stored(job: Job, folder: Path) -> Result | None:
    """A job's result, if it is whole, true to its predictions, and rounded only as wanted."""
    for path in job.planned.stored_in(folder):
        with suppress(CitebenchError, OSError, PolarsError):
            result = Result.load(path)
            require_same_scores(result.metrics, task_type(result.task).score(result.table()))
            if result.digits in {None, job.digits}:
                return result
    return None
