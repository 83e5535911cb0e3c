"""Finds the installed plugins, and imports what they registered on first use."""

import pkgutil
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar, get_args

import pluggy

from citebench import hooks
from citebench._support.files import content_hash, user_path
from citebench.errors import CitebenchError, unknown_name
from citebench.hooks import DatasetSpec, FormatSpec, ModelSpec, Spec, TaskSpec

AnySpec = TypeVar("AnySpec", bound=Spec)
DEFAULT_TASK = "impact"
NAME = r"\w[\w.+-]*"
VERSION_LENGTH = 8


@dataclass(frozen=True, kw_only=True)
class RegisteredModel(ModelSpec):
    """A model's spec for one `task`. It is `bundled` if it comes with citebench."""

    task: str
    bundled: bool = False


@dataclass
class Registry:
    """All that the plugins registered.

    Attributes
    ----------
    tasks, models, datasets, formats
        Their specs. A model has one for each of its tasks.
    failures
        What went wrong with each plugin that could not be loaded, by name.
    """

    tasks: list[TaskSpec] = field(default_factory=list)
    models: list[RegisteredModel] = field(default_factory=list)
    datasets: list[DatasetSpec] = field(default_factory=list)
    formats: list[FormatSpec] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def add(self, plugin: object, *, bundled: bool = False) -> None:
        """Take all specs of a `plugin`, which may be `bundled`, or none if one is faulty."""
        manager = pluggy.PluginManager("citebench")
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        models = [
            replace(RegisteredModel(**vars(spec)), task=task, bundled=bundled)
            for spec in _given(manager.hook.register_models, ModelSpec)
            for task in _tasks_named(spec)
        ]
        self.tasks, self.models, self.datasets, self.formats = (
            _joined(self.tasks, _given(manager.hook.register_tasks, TaskSpec)),
            _joined(self.models, models),
            _joined(self.datasets, _given(manager.hook.register_datasets, DatasetSpec)),
            _joined(self.formats, _given(manager.hook.register_formats, FormatSpec)),
        )

    def warnings(self) -> list[str]:
        """A sentence on each plugin that failed, and on each model of a task that nobody has."""
        known = {task.name for task in self.tasks}
        failed = [
            f"plugin {name!r} failed to load and was skipped. {cause}"
            for name, cause in self.failures.items()
        ]
        return failed + [
            f"model {spec.name!r} is for the task {spec.task!r}, which is not installed."
            for spec in self.models
            if spec.task not in known
        ]

    def task(self, name: str) -> TaskSpec:
        """The task of that `name`."""
        return find("task", name, self.tasks)

    def models_for(self, task: str) -> list[RegisteredModel]:
        """The models of a `task`: its own, then those that it borrows."""
        own = [spec for spec in self.models if spec.task == task]
        lender, names = self.task(task).borrows, {spec.name for spec in own}
        borrowed = [spec for spec in self.models if spec.task == lender and spec.name not in names]
        return own + borrowed

    def tasks_of(self, model: str) -> list[str]:
        """The tasks that a `model` can run on."""
        own = {spec.task for spec in self.models if spec.name == model}
        return [task.name for task in self.tasks if own & {task.name, task.borrows}]

    def model(self, task: str, name: str) -> RegisteredModel:
        """The model of that `name` for a `task`, or the one that `path/to/file.py:Class` names."""
        candidates = self.models_for(task)
        if file := source_file(name):
            if not file.is_file():
                raise CitebenchError(f"There is no file {file}.")
            version = str(content_hash(file))[:VERSION_LENGTH]
            return RegisteredModel(label_of(name), name, task=task, version=version)
        if name.endswith(".py"):
            raise CitebenchError(f"Name the model's class too, as in {name}:MyModel.")
        tasks = self.tasks_of(name) or [spec.task for spec in self.models if spec.name == name]
        if tasks and task not in tasks:
            raise CitebenchError(
                f"Model {name!r} does not do the task {task!r}. It does: {', '.join(tasks)}."
            )
        return find("model", name, candidates)


def _given(hook: pluggy.HookCaller, kind: type[AnySpec]) -> list[AnySpec]:
    specs = [spec for returned in hook() for spec in returned]
    for spec in specs:
        if not isinstance(spec, kind):
            raise TypeError(f"{hook.name} gave {spec!r}, which is no {kind.__name__}")
        for text in (each.name for each in fields(spec) if each.type is str):
            if not isinstance(getattr(spec, text), str):
                raise TypeError(f"the {text} of {spec.name!r} must be text")
        if isinstance(spec, ModelSpec) and not set(spec.needs) <= set(get_args(hooks.Need)):
            raise ValueError(f'the needs of {spec.name!r} must be a list of "graph" and "text"')
        if not re.fullmatch(NAME, spec.name):
            raise ValueError(
                f"{spec.name!r} is no name for a folder: use letters, digits and . + - _"
            )
    return specs


def _tasks_named(spec: ModelSpec) -> list[str]:
    tasks = list(spec.task) if isinstance(spec.task, list | tuple | set) else [spec.task]
    if not tasks or not all(isinstance(task, str) for task in tasks):
        raise TypeError(
            f"the task of {spec.name!r} must be a name or a list of names, not {spec.task!r}"
        )
    return [str(task) for task in tasks]


def _joined(known: list[AnySpec], added: list[AnySpec]) -> list[AnySpec]:
    taken = set(map(_place, known))
    for spec in added:
        if _place(spec) in taken:
            raise ValueError(f"the name {spec.name!r} is already registered")
        taken.add(_place(spec))
    return known + added


def _place(spec: Spec) -> tuple[str, ...]:
    """A model's name is free again for another task, and a data set's for another kind of data."""
    if isinstance(spec, RegisteredModel):
        return spec.name, spec.task
    if isinstance(spec, DatasetSpec):
        return spec.name, spec.holds
    return (spec.name,)


def label_of(model: str) -> str:
    """The name that a `model` is reported under: for `path/to/file.py:Class`, `file.Class`."""
    file = source_file(model)
    return as_name(f"{file.stem}.{model.rpartition(':')[2]}") if file else model


def as_name(text: str) -> str:
    """`text`, with a hyphen for each character that a name may not hold."""
    return re.sub(r"[^\w.+-]", "-", text)


def source_file(target: str) -> Path | None:
    """The file, if the `target` is `path/to/file.py:Class`."""
    place = target.rpartition(":")[0]
    return user_path(place) if place.endswith(".py") else None


@cache
def registry() -> Registry:
    """The registry of this process."""
    found = Registry()
    # Ours come first, so that no other package can take over one of their names.
    points = entry_points(group="citebench")
    for point in sorted(points, key=lambda point: (not _is_bundled(point), point.name)):
        try:
            found.add(point.load(), bundled=_is_bundled(point))
        except (Exception, SystemExit) as error:
            found.failures[point.name] = f"{type(error).__name__}: {error}"
    return found


def _is_bundled(point: EntryPoint) -> bool:
    return point.dist is not None and _name_of(point.dist) == "citebench"


@cache
def _name_of(distribution: Any) -> str:
    """Cached, since each look at the name parses all of a distribution's metadata."""
    return distribution.name


def find(kind: str, name: str, specs: Iterable[AnySpec]) -> AnySpec:
    """The one of the `specs` with that `name`, or an error with the nearest of its `kind`."""
    specs = list(specs)
    for spec in specs:
        if spec.name == name:
            return spec
    raise unknown_name(kind, name, (spec.name for spec in specs))


def load(spec: Spec) -> Any:
    """Import the code that a `spec` names."""
    try:
        if file := source_file(spec.target):
            return getattr(_import_file(file, content_hash(file)), spec.target.rpartition(":")[2])
        return pkgutil.resolve_name(spec.target)
    except (Exception, SystemExit) as error:
        raise CitebenchError(
            f"{spec.name!r} could not be imported from {spec.target}: "
            f"{type(error).__name__}: {error}"
        ) from error


@cache
def _import_file(file: Path, content: str | None) -> object:
    found = spec_from_file_location(f"citebench_file_{content}", file)
    assert found
    sys.modules[found.name] = module = module_from_spec(found)
    # Compiled here, since Python's cached bytecode misses an edit made within the same second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
