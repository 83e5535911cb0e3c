"""The verb `tune`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from citebench._support.arguments import checked
from citebench._support.files import require_writable, user_path
from citebench.data.datasets import Data, Dataset, open_dataset
from citebench.errors import CitebenchError
from citebench.registry import registry
from citebench.runs.configured import ModelChoice
from citebench.runs.runner import check_request
from citebench.runs.search import Search
from citebench.sweeps.dispatch import Dispatcher
from citebench.sweeps.planning import Planner
from citebench.sweeps.pools import choose_pool
from citebench.sweeps.searching import Searcher, space_of
from citebench.sweeps.suite import DEFAULT_TRIALS, MAX_TRIALS, WantedSearch
from citebench.tasks import Options


@checked
def tune(
    task: str,
    model: ModelChoice,
    data: Data | Sequence[Data] = "demo",
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    jobs: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    out: str | Path = "results",
    **options: Any,
) -> Search:
    """Search a model's space on validation splits. An interrupted search resumes.

    Parameters
    ----------
    task, model, device
        As for `run`. A model that is given as a class is fitted in this process.
    data
        One data set as for `run`, or several. Every trial is fitted on each.
    trials
        How many sets of settings to try. The first is the model's defaults.
    seed
        Seeds the choice of trials, and each fit.
    settings
        Settings that all trials have. They are not searched.
    jobs, threads, scheduler
        As for `sweep`. The trials do not depend on them.
    out
        The folder of results, in which the search is stored.
    **options
        As for `run`, but for `split`, which is always `valid`.

    Returns
    -------
    Search
        The `trials` with their scores, and the `winner`. Give it to `run` as `tuned`.
    """
    if options.setdefault("split", "valid") != "valid":
        raise CitebenchError("A search scores only the valid split. Test its winner with `run`.")
    if not 1 <= trials <= MAX_TRIALS:
        raise CitebenchError(f"--trials must be from 1 to {MAX_TRIALS:,}, not {trials}.")
    if not isinstance(model, str) and (jobs > 1 or threads or scheduler):
        raise CitebenchError(
            "Other processes cannot import a class. Name it as path/to/file.py:Class, or leave "
            "out jobs, threads and scheduler."
        )
    check_request(seed, device)
    workers = choose_pool(jobs, threads, scheduler)
    require_writable(folder := user_path(out), "results")
    wanted = WantedSearch(
        task, model, _each(task, data), Options.parse(options), dict(settings or {}), trials, seed
    )
    if not space_of(wanted):
        raise CitebenchError(
            "There is nothing to tune: the model's Settings declare no SPACE, or --set fixes all "
            'of it. Declare one as in: SPACE = {"width": citebench.Range(8, 64)}'
        )

    planner = Planner(device, is_local=not scheduler)
    searcher = Searcher(wanted, planner, folder)
    with workers as pool:
        dispatcher = Dispatcher(planner, pool)
        searcher.start(dispatcher, 0, _raise_if_stopped)
        dispatcher.finish()
    return searcher.search


def _each(task: str, data: Data | Sequence[Data]) -> tuple[str | Dataset[Any], ...]:
    """A name stays one, so that a worker can map a large corpus itself."""
    several: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not several:
        raise CitebenchError("Name at least one data set to tune on.")
    holds = registry().task(task).holds
    return tuple(
        each if isinstance(each, str) else open_dataset(each, holds=holds) for each in several
    )


def _raise_if_stopped(end: Search | CitebenchError) -> None:
    if isinstance(end, CitebenchError):
        raise end
