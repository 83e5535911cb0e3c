"""The same forecast, made a horizon earlier and scored against what happened."""

from dataclasses import replace
from typing import Any

import polars as pl

from citebench import metrics
from citebench._support.progress import log
from citebench.forecasting.forecaster import Forecaster, forecast, labels_of
from citebench.forecasting.saved import SavedForecaster
from citebench.runs.configured import ConfiguredModel
from citebench.tasks.citations.targets import unlabelled


def backtest(
    shelf: SavedForecaster, forecaster: Forecaster, task: str, year: int, horizon: int
) -> tuple[dict[str, Any], pl.DataFrame]:
    """Errors and totals of the model and of its baseline; and each paper's `id`, `likely`, `expected` and `true`."""
    baseline = replace(
        forecaster,
        choice=ConfiguredModel.of(task, "mean" if task == "cold-start" else "persistence"),
    )
    scores, papers = {}, pl.DataFrame()
    log.info("Backtesting %s", forecaster.choice.name)
    for each in {each.choice.name: each for each in (baseline, forecaster)}.values():
        examples = each.observer(each.max_targets).examples(year, horizon)
        answer = forecast(each.fit(shelf, year, horizon), unlabelled(examples)) | {
            "true": labels_of(examples)
        }
        if task != "sequence":
            answer = {name: values[:, -1:] for name, values in answer.items()}
        last = {name: values[:, -1] for name, values in answer.items()}
        cited = last["prediction"] >= 1
        scores[each.choice.name] = {
            "male": metrics.male(answer["true"], answer["prediction"]),
            "expected_total": float(last["expected"].sum()),
            "likely_total": float(last["prediction"].sum()),
            "coverage_cited": metrics.coverage(
                *(last[name][cited] for name in ("true", "lower", "upper"))
            )
            if {"lower", "upper"} <= last.keys()
            else None,
        }
        papers = pl.DataFrame(
            {
                "id": examples.ids,
                "likely": last["prediction"],
                "expected": last["expected"],
                "true": last["true"],
            }
        )
    # For new papers the corpus's counts are dated a year late.
    first = year + (task != "cold-start")
    return {
        "years": [first, first + horizon - 1],
        "papers": papers.height,
        "true_total": int(papers["true"].sum()),
        "models": dict(reversed(scores.items())),
    }, papers
