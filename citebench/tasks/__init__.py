"""Tasks: what a model sees, what it must predict, and how that is scored."""

from citebench.tasks.examples import Examples, Query, Training
from citebench.tasks.task import Metrics, Options, Task

__all__ = ["Examples", "Metrics", "Options", "Query", "Task", "Training"]
