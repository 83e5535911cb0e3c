"""Runs a model on a task, or scores a file of predictions, and keeps the result."""

from citebench.runs.record import Result
from citebench.runs.verification import verify

__all__ = ["Result", "verify"]
