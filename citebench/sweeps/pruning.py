"""Finds the stored results that a suite's own have replaced."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from citebench.errors import CitebenchError
from citebench.registry import registry
from citebench.runs import search
from citebench.sweeps.summary import Summary


def outdated(folder: Path, models: Iterable[tuple[str, str]], summary: Summary) -> list[Path]:
    """The records and searches in a `folder` that the `summary` of a sweep does not account for.

    Only those of the bundled ones among some `models` count. Each is a task and a name.
    """
    results = summary.ran + summary.current
    wanted = {Path(str(result.predictions)).with_suffix(".json").resolve() for result in results}
    searches = {result.search for result in results}
    found = []
    for task, model in sorted(models):
        if not any(spec.name == model and spec.bundled for spec in registry().models_for(task)):
            continue
        records = (folder / task).glob(f"*/{model}/[!.]*.json")
        found += sorted(path for path in records if path.resolve() not in wanted)
        for path in sorted((folder / search.FOLDER / task).glob(f"{model}-*.json")):
            with suppress(CitebenchError):
                if search.Search.load(path).model == model and path.name not in searches:
                    found.append(path)
    return found


def delete(records: Iterable[Path]) -> None:
    """Delete some `records`, each with its predictions and exhibits."""
    for record in records:
        beside = record.parent.glob(f"{record.stem}.*")
        # The record goes first, so that an interruption leaves none without its predictions.
        for path in (record, *beside):
            path.unlink(missing_ok=True)
