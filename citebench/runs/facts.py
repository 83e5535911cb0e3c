"""The verb `data info`."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from citebench.data.corpus import Corpus, Documents, store
from citebench.data.datasets import Data, Dataset, open_dataset
from citebench.errors import CitebenchError
from citebench.registry import find, registry
from citebench.runs.runner import task_type
from citebench.tasks import Options
from citebench.tasks.citations.base import CitationTask
from citebench.tasks.citations.years import LONGEST_DEFAULT_HORIZON


def info(
    data: Data, *, task: str | None = None, last_full_year: int | None = None
) -> dict[str, Any]:
    """Facts about a data set, and the tasks that it supports. `task` says what `demo` or a path is to be read for."""
    dataset = open_dataset(
        data, last_full_year, holds=task and find("task", task, registry().tasks).holds
    )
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
        "fingerprint": content.fingerprint(),
        "credit": dataset.credit,
    }


def _of_corpus(corpus: Corpus) -> dict[str, Any]:
    filled = corpus.papers.select(
        pl.col("title", "abstract", "venue").is_not_null().mean(),
        (pl.col("authors", "affiliations", "keywords").list.len() > 0).mean(),
    )
    first, last = int(corpus.years[0]), max(int(corpus.years[-1]), corpus.last_year)

    def by_year(years: Any, weights: Any = None) -> list[int]:
        return np.bincount(years - first, weights, last - first + 1).astype(int).tolist()

    columns = {
        "year": range(first, last + 1),
        "papers": by_year(corpus.years),
        "citations": by_year(corpus.citations["year"].to_numpy()),
    }
    table = pl.DataFrame(columns)
    if corpus.counts is not None:
        outside = pl.Series(
            by_year(corpus.counts["year"].to_numpy(), corpus.counts["count"].to_numpy())
        )
        table = table.with_columns(
            outside_counts=pl.when(
                pl.col("year").is_between(corpus.first_counted_year, corpus.last_year)
            ).then(outside)
        )
    return {
        "citations": corpus.citations.height,
        "first_year": first,
        "last_year": int(corpus.years[-1]),
        "last_full_year": corpus.last_full_year,
        "counts": corpus.which_counts(),
        "dropped_citations": asdict(corpus.dropped),
        "coverage": filled.row(0, named=True),
        "extra_columns": [] if corpus.extras is None else corpus.extras.columns,
        "by_year": table.filter(pl.sum_horizontal(pl.exclude("year")) > 0).to_dicts(),
        "remarks": corpus.remarks(),
    }


def _support(task: str, dataset: Dataset[Any]) -> dict[str, Any]:
    """Whether the task runs, why not, and for each horizon the first and last test year."""
    kind, test_years = task_type(task), {}
    try:
        if issubclass(kind, CitationTask):
            for horizon in range(1, LONGEST_DEFAULT_HORIZON + 1):
                years = range(
                    dataset.corpus.first_counted_year + horizon,
                    dataset.corpus.last_full_year - horizon + 1,
                )
                if first := _first_that_works(kind, dataset, horizon, years):
                    test_years[horizon] = [
                        first,
                        _first_that_works(kind, dataset, horizon, reversed(years)),
                    ]
            if not test_years:
                kind.make_plan(dataset, Options())
        else:
            kind(dataset, Options())
    except CitebenchError as error:
        return {"supported": False, "cause": str(error)}
    return {"supported": True, "test_years": test_years}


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
