"""Chooses and checks the test year and the horizon."""

from citebench.data.corpus import Corpus
from citebench.data.datasets import Dataset
from citebench.errors import CitebenchError
from citebench.tasks.base import Options

LONGEST_DEFAULT_HORIZON = 5
FEWEST_TRAINING_PAPERS = 10


def choose_years(dataset: Dataset[Corpus], options: Options) -> tuple[int, int]:
    """The test year Y and horizon H: those of the `options`, or else of the `dataset`.

    Labels cover Y+1 to Y+H, and training observes Y-H.
    """
    year, horizon = options.test_year, options.horizon
    if year is None and options.split == "valid":
        # One horizon before a later test year lies an earlier one.
        year = dataset.first_test_year
    if horizon is None and dataset.horizon and (year or dataset.test_year):
        horizon = dataset.horizon
    if year is None and options.horizon in {None, dataset.horizon}:
        year = dataset.test_year
    first, last = _first_trainable_year(dataset.corpus), dataset.corpus.last_full_year
    if horizon is None:
        room = (last - first) // 2 if year is None else min(last - year, year - first)
        horizon = max(1, min(room, dataset.horizon or LONGEST_DEFAULT_HORIZON))
    if year is None:
        year = last - horizon
    _check_years(dataset, year, horizon)
    return year, horizon


def _first_trainable_year(corpus: Corpus) -> int:
    """The first year that has known counts, and enough papers to train on."""
    if len(corpus) < FEWEST_TRAINING_PAPERS:
        return max(corpus.last_full_year, corpus.first_counted_year)
    return max(int(corpus.years[FEWEST_TRAINING_PAPERS - 1]), corpus.first_counted_year)


def _check_years(dataset: Dataset[Corpus], year: int, horizon: int) -> None:
    corpus, name = dataset.corpus, repr(dataset.name)
    train, last = year - horizon, corpus.last_full_year
    window = f"year {year} with a horizon of {horizon}"
    unfinished = ""
    if corpus.last_year > last:
        unfinished = f" ({corpus.last_year} counts as unfinished; see --last-full-year)"
    if year + horizon > last:
        raise CitebenchError(
            f"Test {window} needs citations through {year + horizon}, but the last full year of "
            f"{name} is {last}{unfinished}. With this horizon the latest test year is "
            f"{last - horizon}."
        )
    if corpus.years[0] <= train < corpus.first_counted_year:
        raise CitebenchError(
            f"{name} is too short to train on: test {window} needs counts from {train} on, and it "
            f"has those of {corpus.first_counted_year}-{last}{unfinished}. "
            "A horizon of H takes 2H+1 full years."
        )
    if train < _first_trainable_year(corpus):
        raise CitebenchError(
            f"{name} is too short to train on: test {window} trains on the papers up to {train}, "
            f"and there are {(corpus.years <= train).sum()}; at least {FEWEST_TRAINING_PAPERS} are "
            f"needed. Its papers start in {corpus.years[0]}, and its last full year is "
            f"{last}{unfinished}. A horizon of H takes 2H+1 full years."
        )
    if not corpus.citation_counts(year + 1, year + horizon).any():
        raise CitebenchError(
            f"{name} has no citation in {year + 1}-{year + horizon}, so nothing to predict."
        )
