"""Finds the stored results that a suite's own have replaced."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from citebench.errors import CitebenchError
from citebench.registry import registry
from citebench.runs import Result, search
from citebench.sweeps.summary import Summary


def outdated(folder: Path, models: Collection[tuple[str, str]], summary: Summary) -> list[Path]:
    """The records in a `folder` that those of a sweep's `summary` replace, and their searches.

    A result replaces the others of its model, task and data set. Only the bundled ones among some
    `models` count. Each of those is a task and a name.
    """
    results = summary.ran + summary.current
    wanted = {Path(str(result.predictions)).with_suffix(".json") for result in results}
    renewed = {
        (result.task, result.data, result.model)
        for result in results
        if (result.task, result.model) in models and _is_bundled(result)
    }
    records = dict(_records(folder))
    replaced = [
        path
        for path, result in records.items()
        if (result.task, result.data, result.model) in renewed
        and _is_bundled(result)
        and path == result.path_in(folder)
        and path not in wanted
        and _is_inside(folder, path)
    ]
    kept = records.keys() - set(replaced)
    searches = _searches(folder, map(records.__getitem__, replaced))
    searches -= _searches(folder, map(records.__getitem__, kept))
    return replaced + sorted(path for path in searches if _is_inside(folder, path))


def delete(records: Iterable[Path]) -> None:
    """Delete some `records`, each with its predictions and exhibits."""
    for record in records:
        # A run writes these beside its record. Any other file is the user's.
        own = re.compile(rf"{re.escape(record.stem)}(\.parquet|(\.\d+)?\.(svg|csv))")
        beside = [path for path in record.parent.iterdir() if own.fullmatch(path.name)]
        # The record goes first, so that an interruption leaves none without its predictions.
        for path in (record, *beside):
            path.unlink(missing_ok=True)


def _records(folder: Path) -> Iterator[tuple[Path, Result]]:
    for path in sorted(folder.glob("*/*/*/[!.]*.json")):
        with suppress(CitebenchError):
            yield path, Result.load(path)


def _is_bundled(result: Result) -> bool:
    """An outside model may have a bundled one's name. Then it has a source hash, or no summary."""
    names = {spec.name for spec in registry().models_for(result.task) if spec.bundled}
    return result.model in names and bool(result.model_summary) and not result.model_source


def _searches(folder: Path, results: Iterable[Result]) -> set[Path]:
    """The files of the searches that some `results` won. A record's text is never a path."""
    named = {(result.task, result.search) for result in results}
    files = (folder / search.FOLDER).glob("*/*.json")
    return {path for path in files if (path.parent.name, path.name) in named}


def _is_inside(folder: Path, path: Path) -> bool:
    """Whether no link leads from the `folder` to the `path`."""
    return path.resolve() == folder.resolve() / path.relative_to(folder)
