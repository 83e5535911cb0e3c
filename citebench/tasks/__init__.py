"""Tasks: what a model sees, what it must predict, and how that is scored."""

from citebench.tasks.examples import Examples, Query, Training
from citebench.tasks.sentiment import SentimentQuery
from citebench.tasks.task import Metrics, Options, Task
from citebench.tasks.tracing_examples import TracingExamples, TracingQuery, TracingTraining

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
