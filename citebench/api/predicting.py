"""The verb `predict`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from citebench._support.files import atomic, require_writable, write_text
from citebench.data.datasets import Data, open_dataset
from citebench.data.formats.pst import source_files
from citebench.data.formats.sheets import ROLES, stem
from citebench.data.formats.table import is_table
from citebench.errors import CitebenchError, unknown_name
from citebench.forecasting.citations import CitationForecast
from citebench.forecasting.outcome import Forecast
from citebench.forecasting.saved import SavedForecaster
from citebench.forecasting.sources import trace
from citebench.registry import source_file
from citebench.reports.exhibits import figure_of
from citebench.reports.pages.html import SIMULATED, Block, Heading, html_page
from citebench.reports.pages.tables import Table, spreadsheet
from citebench.runs.configured import ConfiguredModel
from citebench.runs.runner import check_request, describe, execute, open_task
from citebench.tasks import Options

_OF_CITATIONS = {"horizon", "last_full_year", "max_targets", "group_by", "save", "load"}
# Each task's default model, and the options that it takes.
_TASKS = {
    "impact": ("citecast", _OF_CITATIONS),
    "sequence": ("citecast", _OF_CITATIONS),
    "cold-start": ("citecast", _OF_CITATIONS | {"papers"}),
    "source-tracing": ("citetrace", {"split", "train", "save", "load"}),
    "sentiment": ("edr", set()),
}
_SUFFIXES = (".csv", ".json", ".parquet")
Place = str | Path | None


def predict(
    task: str | None = None,
    model: str | None = None,
    data: Data | None = None,
    *,
    output: Place = None,
    report: Place = None,
    save: Place = None,
    load: Place = None,
    horizon: int | None = None,
    last_full_year: int | None = None,
    max_targets: int | None = None,
    group_by: str | None = None,
    papers: Place = None,
    split: str | None = None,
    train: Data | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    device: str = "auto",
) -> Forecast:
    """Fit a model on all that is known, and predict what is not. docs/forecast.md has the options.

    The task is by default `impact`, or that of the model in `load`.
    """
    check_request(seed, device)
    _check_files(
        [data, papers, load, train],
        output,
        report,
        save,
        totals_path(Path(output)) if output and group_by else None,
    )
    stored = (
        SavedForecaster.load(Path(load), device, model if model and source_file(model) else None)
        if load
        else None
    )
    if stored and data is None:
        raise CitebenchError("With --load, name the data to predict with --data.")
    data = "demo" if data is None else data
    task = task or (stored.facts["task"] if stored else "cold-start" if papers else "impact")
    if task not in _TASKS:
        raise unknown_name("task to predict", str(task), _TASKS)
    given = {
        "horizon": horizon,
        "last_full_year": last_full_year,
        "max_targets": max_targets,
        "group_by": group_by,
        "papers": papers,
    }
    for name, value in (
        given | {"split": split, "train": train, "save": save, "load": load}
    ).items():
        if value is not None and name not in _TASKS[task][1]:
            raise CitebenchError(f"--task {task} has no use for --{name.replace('_', '-')}.")
    Options(horizon=horizon, max_targets=max_targets)
    choice = (
        _stored_choice(stored, task, model, settings)
        if stored
        else ConfiguredModel.of(task, model or _TASKS[task][0], settings)
    )
    if save and not hasattr(choice.model_type, "save"):
        raise CitebenchError(f"Model {choice.name!r} has no `save`.")
    shelf = stored or SavedForecaster(seed, device, {"task": task, "model": choice.spec.name})

    if task == "sentiment":
        made = _clusters(choice, data, seed, device)
    elif task == "source-tracing":
        made = trace(choice, shelf, data, split, train)
    else:
        dataset = open_dataset(data, last_full_year, holds="corpus")
        made = CitationForecast(
            task, choice, dataset, shelf, max_targets, Path(papers) if papers else None, group_by
        ).make(horizon)
    if output:
        _write(Path(output), made.table, made.document)
        if made.totals is not None:
            _write(totals_path(Path(output)), made.totals, None)
    if report:
        write_text(Path(report), html_page(made.title, [*made.summary, *made.details]))
    if save:
        shelf.save(Path(save))
    return made


def totals_path(output: Path) -> Path:
    return output.with_stem(f"{output.stem}-totals")


def _check_files(inputs: list[Any], output: Place, *others: Place) -> None:
    """Catch now what would fail, or destroy an input, after the training."""
    if output and Path(output).suffix.lower() not in _SUFFIXES:
        raise CitebenchError(f"--output must end in {', '.join(_SUFFIXES)}, unlike {output}.")
    taken = [
        Path(path).resolve()
        for path in inputs
        if isinstance(path, str | Path) and Path(path).exists()
    ]
    for path in (Path(place) for place in (output, *others) if place):
        require_writable(path.parent, path.name)
        in_folder = any(
            path.resolve().is_relative_to(folder) and _is_read_from(folder, path.resolve())
            for folder in taken
        )
        if path.is_dir() or in_folder or path.resolve() in taken:
            raise CitebenchError(
                f"{path} is a folder, an input or another output, and will not be replaced."
            )
        taken.append(path.resolve())


def _is_read_from(folder: Path, path: Path) -> bool:
    """Whether a reader of the folder takes, or would take, this file for data."""
    tables = [file for file in folder.glob("*") if is_table(file)]
    if any(stem(file) == "papers" for file in tables):
        return stem(path) in ROLES
    return path in source_files(folder) or (
        path.exists() and (path.suffix == ".html" or tables == [path]) and not source_files(folder)
    )


def _stored_choice(
    shelf: SavedForecaster, task: str, model: str | None, settings: Mapping[str, object] | None
) -> ConfiguredModel:
    choice = next(iter(shelf.models.values())).choice
    if (
        task != shelf.facts["task"]
        or settings
        or (model and not source_file(model) and model != choice.spec.name)
    ):
        raise CitebenchError(
            f"The saved model is {choice.spec.name!r} for {shelf.facts['task']}. Leave out --task, --model and --set."
        )
    return choice


def _clusters(choice: ConfiguredModel, data: Data, seed: int, device: str) -> Forecast:
    problem = open_task("sentiment", data, Options())
    result, table = execute(
        describe("sentiment", problem, choice.name).with_fields(seed=seed, **choice.describe()),
        problem,
        choice,
        device,
    )
    (caption, figure), (heading, papers) = problem.exhibits(table).items()
    assert not isinstance(figure, pl.DataFrame) and isinstance(papers, pl.DataFrame)
    scores = Table.of(pl.DataFrame(result.metrics["total"]))
    summary: list[Block] = [scores, *[SIMULATED] * result.simulated, *result.remarks]
    return Forecast(
        f"Clusters of {result.data}, by {choice.name}",
        papers,
        summary,
        [figure_of(caption, figure), Heading(heading), Table.of(papers)],
    )


def _write(path: Path, table: pl.DataFrame, document: dict[str, Any] | None) -> None:
    if path.suffix.lower() == ".parquet":
        with atomic(path) as scratch:
            table.write_parquet(scratch)
    elif path.suffix.lower() == ".json":
        write_text(
            path,
            json.dumps(table.to_dicts() if document is None else document, ensure_ascii=False)
            + "\n",
        )
    else:
        write_text(path, spreadsheet(table))
