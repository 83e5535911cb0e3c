"""Finds the installed plugins, and imports what they registered on first use."""

import pkgutil
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar

import pluggy

from citebench import hooks
from citebench.errors import CitebenchError, unknown_name
from citebench.files import identity
from citebench.hooks import DatasetSpec, FormatSpec, ModelSpec, Spec, TaskSpec

AnySpec = TypeVar("AnySpec", bound=Spec)
NAME = r"\w[\w.+-]*"


@dataclass
class Registry:
    """All that the plugins registered, and what went wrong with those that failed."""

    tasks: list[TaskSpec] = field(default_factory=list)
    models: list[ModelSpec] = field(default_factory=list)
    datasets: list[DatasetSpec] = field(default_factory=list)
    formats: list[FormatSpec] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def add(self, plugin: object) -> None:
        """Take all of a plugin's specs or, if one is faulty, none."""
        manager = pluggy.PluginManager("citebench")
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        kinds: dict[str, type[Spec]] = {
            "tasks": TaskSpec,
            "models": ModelSpec,
            "datasets": DatasetSpec,
            "formats": FormatSpec,
        }
        merged = {}
        for kind, spec_type in kinds.items():
            found = [spec for specs in getattr(manager.hook, f"register_{kind}")() for spec in specs]
            merged[kind] = list(getattr(self, kind))
            for spec in found:
                if not isinstance(spec, spec_type):
                    raise TypeError(f"register_{kind} gave {spec!r}, which is no {spec_type.__name__}")
                if not re.fullmatch(NAME, spec.name):
                    raise ValueError(f"{spec.name!r} is no name for a folder: use letters, digits and . + - _")
                if any(_identity(spec) == _identity(other) for other in merged[kind]):
                    raise ValueError(f"the name {spec.name!r} is already registered")
                merged[kind].append(spec)
        vars(self).update(merged)

    def models_for(self, task: str) -> list[ModelSpec]:
        """A task's own models, then those that it borrows."""
        own = [spec for spec in self.models if spec.task == task]
        lender, names = find("task", task, self.tasks).borrows, {spec.name for spec in own}
        return own + [spec for spec in self.models if spec.task == lender and spec.name not in names]

    def tasks_of(self, model: str) -> list[str]:
        """The tasks that a model can run on."""
        return [task.name for task in self.tasks if any(spec.name == model for spec in self.models_for(task.name))]

    def model(self, task: str, name: str) -> ModelSpec:
        """The model of that name for a task, or the one that `path/to/file.py:Class` names."""
        candidates = self.models_for(task)
        if file := source_file(name):
            if not file.is_file():
                raise CitebenchError(f"There is no file {file}.")
            return ModelSpec(label_of(name), name, task=task, version=str(identity(file))[:8])
        if name.endswith(".py"):
            raise CitebenchError(f"Name the model's class too, as in {name}:MyModel.")
        tasks = self.tasks_of(name) or [spec.task for spec in self.models if spec.name == name]
        if tasks and task not in tasks:
            raise CitebenchError(f"Model {name!r} does not do the task {task!r}. It does: {', '.join(tasks)}.")
        return find("model", name, candidates)


def _identity(spec: Spec) -> tuple[str, str | None]:
    return spec.name, spec.task if isinstance(spec, ModelSpec) else spec.holds if isinstance(
        spec, DatasetSpec
    ) else None


def label_of(model: str) -> str:
    """The name that a model is reported under: for `path/to/file.py:Class`, `file.Class`."""
    file = source_file(model)
    return re.sub(r"[^\w.+-]", "-", f"{file.stem}.{model.rpartition(':')[2]}") if file else model


def source_file(target: str) -> Path | None:
    """The file, if the target is `path/to/file.py:Class`."""
    place = target.rpartition(":")[0]
    return Path(place).expanduser() if place.endswith(".py") else None


@cache
def registry() -> Registry:
    """The registry of this process."""
    found = Registry()
    # Ours come first, so that no other package can take over one of their names.
    points = sorted(entry_points(group="citebench"), key=lambda p: (not p.dist or p.dist.name != "citebench", p.name))
    for point in points:
        try:
            found.add(point.load())
        except (Exception, SystemExit) as error:
            found.failures[point.name] = f"{type(error).__name__}: {error}"
    return found


def find(kind: str, name: str, specs: list[AnySpec]) -> AnySpec:
    """The spec with that name, or an error that suggests the nearest."""
    for spec in specs:
        if spec.name == name:
            return spec
    raise unknown_name(kind, name, (spec.name for spec in specs))


def load(spec: Spec) -> Any:
    """Import the code that a spec names."""
    try:
        if file := source_file(spec.target):
            return getattr(_import_file(file, identity(file)), spec.target.rpartition(":")[2])
        return pkgutil.resolve_name(spec.target)
    except (Exception, SystemExit) as error:
        message = f"{spec.name!r} could not be imported from {spec.target}: {type(error).__name__}: {error}"
        raise CitebenchError(message) from error


@cache
def _import_file(file: Path, content: str | None) -> object:
    found = spec_from_file_location(f"citebench_file_{content}", file)
    assert found
    sys.modules[found.name] = module = module_from_spec(found)
    # Compiled here, since Python's cached bytecode misses an edit made within the same second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
