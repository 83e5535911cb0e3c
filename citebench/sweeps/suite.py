"""A suite file, and the cells that it spans."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from citebench._support.toml import read_toml
from citebench.errors import CitebenchError, unknown_name
from citebench.registry import find, registry, source_file
from citebench.tasks import Options

MAX_RUNS = 100_000
Item = TypeVar("Item")
# One value stands for a list of it.
Several = Annotated[
    list[Item], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
]


class Entry(BaseModel):
    """docs/sweeps.md explains each key."""

    model_config = ConfigDict(extra="forbid")

    tasks: Several[str] = []
    data: Several[str] = ["demo"]
    models: Several[str] = []
    exclude: Several[str] = []
    seeds: Annotated[Several[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1)] = [0]
    test_years: Several[int] = []
    horizon: int | None = None
    max_targets: int | None = None
    last_full_year: int | None = None
    protocol: Literal["strict", "published"] = "strict"
    split: Literal["valid", "test"] = "test"
    digits: int | None = Field(default=None, ge=2, le=15)
    settings: dict[str, Any] = {}
    variants: dict[str, dict[str, Any]] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}


class Suite(Entry):
    """Its own keys are the defaults of its `runs`."""

    out: str | None = None
    runs: list[Entry] = []


@dataclass(frozen=True)
class Cell:
    """One row of a board: a model with its settings, or with a grid of them, and its seeds."""

    task: str
    data: str
    model: str
    options: Options
    seeds: list[int]
    variant: str | None
    candidates: list[dict[str, Any]]
    tuned: bool
    digits: int | None


def read_suite(path: Path) -> tuple[Suite, list[Cell]]:
    suite = read_toml(path, Suite)
    cells: list[Cell] = []
    size = 0
    for own in suite.runs or [Entry()]:
        entry = suite.model_copy(
            update={name: getattr(own, name) for name in own.model_fields_set}
            | {"settings": suite.settings | own.settings}
        )
        if not (entry.tasks and entry.data and entry.models):
            raise CitebenchError(f"{path} has runs without `tasks`, `data` or `models`.")
        if (size := size + _size(entry)) > MAX_RUNS:
            raise CitebenchError(f"{path} spans more than {MAX_RUNS:,} runs.")
        cells += _cells(entry, path.parent)
    return suite, cells


def _size(entry: Entry) -> int:
    axes = (entry.tasks, entry.data, entry.models, entry.test_years, entry.variants)
    return prod(max(1, len(axis)) for axis in axes) * (
        prod(map(len, entry.grid.values())) + len(entry.seeds)
    )


def _cells(entry: Entry, folder: Path) -> Iterator[Cell]:
    """Where several tasks are named, each takes the models and data sets that are for it."""
    found, tasks = registry(), [find("task", name, registry().tasks) for name in entry.tasks]
    grid = [dict(zip(entry.grid, values, strict=True)) for values in product(*entry.grid.values())]
    years: list[int | None] = [*entry.test_years] or [None]
    used: set[str] = set()
    for task in tasks:
        own = [spec.name for spec in found.models_for(task.name)]
        models = [
            name
            for given in entry.models
            for name in (own if given == "all" else [given])
            if name not in entry.exclude
        ]
        for model, data in product(models, entry.data):
            holds = {spec.holds for spec in found.datasets if spec.name == data}
            if (model not in own and found.tasks_of(model)) or (holds and task.holds not in holds):
                continue
            used |= {model, data}
            for year, (variant, changes) in product(
                years, (entry.variants or {"default": {}}).items()
            ):
                options = Options(
                    entry.protocol,
                    entry.split,
                    year,
                    entry.horizon,
                    entry.max_targets,
                    entry.last_full_year,
                )
                candidates = [_beside(folder, entry.settings | point | changes) for point in grid]
                # A variant may fix a setting of the grid.
                candidates = list({repr(each): each for each in candidates}.values())
                place = str(folder / data) if not holds and (folder / data).exists() else data
                target = str(folder / model) if source_file(model) else model
                yield Cell(
                    task.name,
                    place,
                    target,
                    options,
                    entry.seeds,
                    None if variant == "default" else variant,
                    candidates,
                    bool(entry.grid),
                    entry.digits,
                )
    if unused := [
        name for name in (*entry.models, *entry.data) if name not in {*used, "all", *entry.exclude}
    ]:
        raise CitebenchError(
            f"In the suite, {unused[0]!r} fits none of the tasks {', '.join(entry.tasks)} with its data and models."
        )
    for name in set(entry.exclude) - {spec.name for spec in found.models}:
        raise unknown_name("model to exclude", name, (spec.name for spec in found.models))


def _beside(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """A setting that begins with ./ or ../ is a path from the suite's folder."""
    return {
        name: str((folder / value).resolve())
        if isinstance(value, str) and value.startswith(("./", "../"))
        else value
        for name, value in settings.items()
    }
