"""citebench: a benchmark suite for citation research.

Names are imported on first use, so that the command line and plugin discovery stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from citebench.boards import leaderboard as leaderboard
    from citebench.corpus import Corpus as Corpus
    from citebench.corpus import Floats as Floats
    from citebench.corpus import Ints as Ints
    from citebench.corpus import build_corpus as build_corpus
    from citebench.corpus.simulate import simulate as simulate
    from citebench.datasets import fetch as fetch
    from citebench.datasets import info as info
    from citebench.datasets import open_dataset as open_dataset
    from citebench.errors import CitebenchError as CitebenchError
    from citebench.errors import ModelError as ModelError
    from citebench.hooks import DatasetSpec as DatasetSpec
    from citebench.hooks import FormatSpec as FormatSpec
    from citebench.hooks import ModelSpec as ModelSpec
    from citebench.hooks import RemoteFile as RemoteFile
    from citebench.hooks import TaskSpec as TaskSpec
    from citebench.hooks import hookimpl as hookimpl
    from citebench.model import Context as Context
    from citebench.model import Model as Model
    from citebench.model import Settings as Settings
    from citebench.registry import Registry
    from citebench.runs import Result as Result
    from citebench.runs import run as run
    from citebench.runs import score as score
    from citebench.tasks import Examples as Examples
    from citebench.tasks import Query as Query
    from citebench.tasks import Task as Task
    from citebench.tasks import Training as Training

    def list() -> Registry: ...


_EXPORTS = {
    "corpus": ("Corpus", "Floats", "Ints", "build_corpus"),
    "corpus.simulate": ("simulate",),
    "datasets": ("fetch", "info", "open_dataset"),
    "errors": ("CitebenchError", "ModelError"),
    "hooks": ("DatasetSpec", "FormatSpec", "ModelSpec", "RemoteFile", "TaskSpec", "hookimpl"),
    "boards": ("leaderboard",),
    "model": ("Context", "Model", "Settings"),
    "runs": ("Result", "run", "score"),
    "tasks": ("Examples", "Query", "Task", "Training"),
}
# `list` is left out, so that `from citebench import *` keeps the built-in.
__all__ = [name for names in _EXPORTS.values() for name in names]


def __getattr__(name: str) -> Any:
    if name == "list":
        return import_module("citebench.registry").registry
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"citebench.{module}"), name)
    raise AttributeError(f"module 'citebench' has no attribute {name!r}")
