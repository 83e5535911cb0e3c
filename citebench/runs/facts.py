"""The verb `data info`."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from citebench._support.arguments import checked
from citebench.data.corpus import Corpus, Documents, store
from citebench.data.datasets import Data, Dataset, open_dataset
from citebench.errors import CitebenchError
from citebench.registry import registry
from citebench.runs.runner import task_type
from citebench.tasks import Options
from citebench.tasks.citations.base import CitationTask
from citebench.tasks.citations.years import LONGEST_DEFAULT_HORIZON


@checked
def info(
    data: Data, *, task: str | None = None, last_full_year: int | None = None
) -> dict[str, Any]:
    """Facts about a data set, and the tasks that it supports.

    Parameters
    ----------
    data
        A name, a path, a corpus or a data frame.
    task
        The task that `demo` or a path is read for. By default they mean papers and citations.
    last_full_year
        The last year whose citations are complete, instead of the data's own.

    Returns
    -------
    dict
        What `citebench data info --json` prints: among others, the `name`, the number of `papers`,
        the `fingerprint`, and for each of the `tasks` whether it is `supported`.
    """
    holds = registry().task(task).holds if task else None
    dataset = open_dataset(data, last_full_year, holds=holds)
    content = dataset.corpus
    facts = {"name": dataset.name, "simulated": content.simulated, "papers": len(content)}
    if isinstance(content, Corpus):
        facts |= _of_corpus(content)
    elif isinstance(content, Documents):
        facts |= {"references": content.references.height, "mentions": content.mentions.height}
    else:
        facts |= {"sentences": content.sentences.height}
    tasks = {
        spec.name: _support(spec.name, dataset)
        for spec in registry().tasks
        if spec.holds == store.kind_of(content)
    }
    return {
        "remarks": [],
        **facts,
        "tasks": tasks,
        "fingerprint": dataset.fingerprint,
        "credit": dataset.credit,
    }


def _of_corpus(corpus: Corpus) -> dict[str, Any]:
    filled = corpus.papers.select(
        pl.col("title", "abstract", "venue").is_not_null().mean(),
        (pl.col("authors", "affiliations", "keywords").list.len() > 0).mean(),
    )
    return {
        "citations": corpus.citations.height,
        "first_year": int(corpus.years[0]),
        "last_year": int(corpus.years[-1]),
        "last_full_year": corpus.last_full_year,
        "counts": corpus.which_counts(),
        "dropped_citations": asdict(corpus.dropped),
        "coverage": filled.row(0, named=True),
        "extra_columns": [] if corpus.extras is None else corpus.extras.columns,
        "by_year": _by_year(corpus).to_dicts(),
        "remarks": corpus.remarks(),
    }


def _by_year(corpus: Corpus) -> pl.DataFrame:
    """The papers, citations and any outside counts of each year that has some."""
    first = int(corpus.years[0])
    years = range(first, max(int(corpus.years[-1]), corpus.last_year) + 1)

    def sums(table: pl.DataFrame, weights: pl.Series | None = None) -> pl.Series:
        places = table["year"].to_numpy() - first
        return pl.Series(np.bincount(places, weights, len(years))).cast(pl.Int64)

    table = pl.DataFrame(
        {"year": years, "papers": sums(corpus.papers), "citations": sums(corpus.citations)}
    )
    if corpus.counts is not None:
        is_known = pl.col("year").is_between(corpus.first_counted_year, corpus.last_year)
        counts = sums(corpus.counts, corpus.counts["count"])
        table = table.with_columns(outside_counts=pl.when(is_known).then(counts))
    return table.filter(pl.sum_horizontal(pl.exclude("year")) > 0)


def _support(task: str, dataset: Dataset[Any]) -> dict[str, Any]:
    """Whether the task runs, why not, and for each horizon the first and last test year."""
    kind = task_type(task)
    test_years = {}
    try:
        if not issubclass(kind, CitationTask):
            kind(dataset, Options())
        elif not (test_years := _test_years(kind, dataset)):
            kind.make_plan(dataset, Options())  # for the cause
    except CitebenchError as error:
        return {"supported": False, "cause": str(error)}
    return {"supported": True, "test_years": test_years}


def _test_years(kind: type[CitationTask], dataset: Dataset[Corpus]) -> dict[int, list[int | None]]:
    corpus = dataset.corpus
    found = {}
    for horizon in range(1, LONGEST_DEFAULT_HORIZON + 1):
        years = range(corpus.first_counted_year + horizon, corpus.last_full_year - horizon + 1)
        if first := _first_that_works(kind, dataset, horizon, years):
            found[horizon] = [first, _first_that_works(kind, dataset, horizon, reversed(years))]
    return found


def _first_that_works(
    kind: type[CitationTask], dataset: Dataset[Corpus], horizon: int, years: Iterable[int]
) -> int | None:
    for year in years:
        try:
            kind.make_plan(dataset, Options(test_year=year, horizon=horizon))
        except CitebenchError:
            continue
        return year
    return None
