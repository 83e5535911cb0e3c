"""What a plugin registers, and the hooks that it implements.

Code is named as `module:attribute` and imported on first use, so listing imports none of it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pluggy

hookimpl = pluggy.HookimplMarker("citebench")
Holds = Literal["corpus", "documents", "sentiments"]
_hookspec = pluggy.HookspecMarker("citebench")


@dataclass(frozen=True)
class Spec:
    """A name, and the code behind it."""

    name: str
    target: str
    summary: str = ""


@dataclass(frozen=True, kw_only=True)
class ModelSpec(Spec):
    """`target` is a subclass of `citebench.Model`. Raise `version` when its predictions change.

    `kind` tells a board's reader what this is: a `baseline`, a `published` model, a `variant` of
    one, or an `original`.
    """

    task: str
    version: str = "1"
    pretrained: bool = False
    kind: Literal["baseline", "published", "variant", "original"] = "original"


@dataclass(frozen=True)
class TaskSpec(Spec):
    """`target` is a subclass of `citebench.Task`. It also takes the models of the task that it `borrows` from."""

    borrows: str | None = None
    holds: Holds = field(default="corpus", kw_only=True)


@dataclass(frozen=True)
class FormatSpec(Spec):
    """`target` is a function from a path to a `Corpus`, `Documents` or `Sentiments`.

    If the format `streams`, it is instead one from paths and a `Reading` to `Chunks` (see `citebench.kit`),
    and `citebench data import` takes it.
    """

    streams: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class RemoteFile:
    """A file to download. Each hash is `sha256:<hex>` or `git-blob:<hex>`, and one must match."""

    name: str
    url: str
    hashes: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class DatasetSpec(Spec):
    """A named data set.

    With a `format`, `target` is a function that lists the `RemoteFile`s for that format's reader.
    Without one, it is a function that returns what it `holds`. Raise `version` when the corpus changes.
    """

    format: str | None = None
    holds: Holds = "corpus"
    version: str = "1"
    last_full_year: int | None = None
    horizon: int | None = None
    test_year: int | None = None
    cohorts: int = 1
    mirror_folder: str | None = None
    credit: str = ""


@_hookspec
def register_models() -> Iterable[ModelSpec]:
    """The plugin's models."""
    return ()


@_hookspec
def register_tasks() -> Iterable[TaskSpec]:
    """The plugin's tasks."""
    return ()


@_hookspec
def register_datasets() -> Iterable[DatasetSpec]:
    """The plugin's named data sets."""
    return ()


@_hookspec
def register_formats() -> Iterable[FormatSpec]:
    """The plugin's readers."""
    return ()
