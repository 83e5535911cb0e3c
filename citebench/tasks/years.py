"""Chooses and checks the test year and the horizon."""

from citebench.corpus import Corpus
from citebench.datasets import Dataset
from citebench.errors import CitebenchError
from citebench.tasks.task import Options

LONGEST_DEFAULT_HORIZON = 5
FEWEST_TRAINING_PAPERS = 10


def choose_years(dataset: Dataset[Corpus], options: Options) -> tuple[int, int]:
    """The test year Y and horizon H. Labels cover Y+1 to Y+H, and training observes Y-H."""
    years, last = dataset.corpus.years, dataset.corpus.last_full_year
    year, horizon = options.test_year, options.horizon
    if horizon is None and dataset.horizon and (year or dataset.test_year):
        horizon = dataset.horizon
    if year is None and options.horizon in {None, dataset.horizon}:
        year = dataset.test_year
    # The first year that holds enough papers to train on.
    trainable = int(years[FEWEST_TRAINING_PAPERS - 1]) if len(years) >= FEWEST_TRAINING_PAPERS else last
    trainable = max(trainable, dataset.corpus.first_counted_year)
    if horizon is None:
        room = (last - trainable) // 2 if year is None else min(last - year, year - trainable)
        horizon = max(1, min(room, dataset.horizon or LONGEST_DEFAULT_HORIZON))
    if year is None:
        year = last - horizon

    newest = dataset.corpus.last_year
    unfinished = f" ({newest} counts as unfinished; see --last-full-year)" if newest > last else ""
    if year + horizon > last:
        raise CitebenchError(
            f"Test year {year} with a horizon of {horizon} needs citations through {year + horizon}, but the "
            f"last full year of {dataset.name!r} is {last}{unfinished}. "
            f"With this horizon the latest test year is {last - horizon}."
        )
    if years[0] <= year - horizon < (first := dataset.corpus.first_counted_year):
        raise CitebenchError(
            f"{dataset.name!r} is too short to train on: test year {year} with a horizon of {horizon} needs counts "
            f"from {year - horizon} on, and it has those of {first}-{last}{unfinished}. "
            "A horizon of H takes 2H+1 full years."
        )
    if year - horizon < trainable:
        raise CitebenchError(
            f"{dataset.name!r} is too short to train on: test year {year} with a horizon of {horizon} trains on "
            f"the papers up to {year - horizon}, and there are {(years <= year - horizon).sum()}; at least "
            f"{FEWEST_TRAINING_PAPERS} are needed. Its papers start in {years[0]}, and its last full year is "
            f"{last}{unfinished}. A horizon of H takes 2H+1 full years."
        )
    if not dataset.corpus.citation_counts(year + 1, year + horizon).any():
        raise CitebenchError(f"{dataset.name!r} has no citation in {year + 1}-{year + horizon}, so nothing to predict.")
    return year, horizon
