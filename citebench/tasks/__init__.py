"""Tasks: what a model sees, what it must predict, and how that is scored."""

from citebench.tasks.base import Metrics, Options, Task
from citebench.tasks.citations.examples import Examples, Query, Training
from citebench.tasks.sentiment.task import SentimentQuery
from citebench.tasks.tracing.examples import TracingExamples, TracingQuery, TracingTraining

__all__ = [
    "Examples",
    "Metrics",
    "Options",
    "Query",
    "SentimentQuery",
    "Task",
    "TracingExamples",
    "TracingQuery",
    "TracingTraining",
    "Training",
]
