"""citebench: a benchmark suite for citation research.

Names are imported on first use, so that the command line and plugin discovery stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from citebench.boards import compare as compare
    from citebench.boards import leaderboard as leaderboard
    from citebench.corpus import Corpus as Corpus
    from citebench.corpus import Documents as Documents
    from citebench.corpus import Floats as Floats
    from citebench.corpus import Ints as Ints
    from citebench.corpus import Sentiments as Sentiments
    from citebench.corpus import build_corpus as build_corpus
    from citebench.corpus.simulate import simulate as simulate
    from citebench.datasets import fetch as fetch
    from citebench.datasets import open_dataset as open_dataset
    from citebench.errors import CitebenchError as CitebenchError
    from citebench.errors import ModelError as ModelError
    from citebench.forecasts import predict as predict
    from citebench.hooks import DatasetSpec as DatasetSpec
    from citebench.hooks import FormatSpec as FormatSpec
    from citebench.hooks import ModelSpec as ModelSpec
    from citebench.hooks import RemoteFile as RemoteFile
    from citebench.hooks import TaskSpec as TaskSpec
    from citebench.hooks import hookimpl as hookimpl
    from citebench.imports import import_data as import_data
    from citebench.model import Context as Context
    from citebench.model import Model as Model
    from citebench.model import Settings as Settings
    from citebench.outside.checks import check_plugin as check_plugin
    from citebench.outside.checks import plugin_checks as plugin_checks
    from citebench.outside.scaffold import new_plugin as new_plugin
    from citebench.registry import Registry
    from citebench.runs import Result as Result
    from citebench.runs import run as run
    from citebench.runs import score as score
    from citebench.runs import verify as verify
    from citebench.runs.facts import info as info
    from citebench.sweeps import sweep as sweep
    from citebench.tasks import Examples as Examples
    from citebench.tasks import Query as Query
    from citebench.tasks import SentimentQuery as SentimentQuery
    from citebench.tasks import Task as Task
    from citebench.tasks import TracingExamples as TracingExamples
    from citebench.tasks import TracingQuery as TracingQuery
    from citebench.tasks import TracingTraining as TracingTraining
    from citebench.tasks import Training as Training

    def list() -> Registry: ...


_EXPORTS = {
    "boards": ("compare", "leaderboard"),
    "corpus": ("Corpus", "Documents", "Floats", "Ints", "Sentiments", "build_corpus"),
    "corpus.simulate": ("simulate",),
    "datasets": ("fetch", "open_dataset"),
    "errors": ("CitebenchError", "ModelError"),
    "forecasts": ("predict",),
    "hooks": ("DatasetSpec", "FormatSpec", "ModelSpec", "RemoteFile", "TaskSpec", "hookimpl"),
    "imports": ("import_data",),
    "model": ("Context", "Model", "Settings"),
    "outside.checks": ("check_plugin", "plugin_checks"),
    "outside.scaffold": ("new_plugin",),
    "runs": ("Result", "run", "score", "verify"),
    "runs.facts": ("info",),
    "sweeps": ("sweep",),
    "tasks": (
        "Examples",
        "Query",
        "SentimentQuery",
        "Task",
        "TracingExamples",
        "TracingQuery",
        "TracingTraining",
        "Training",
    ),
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
