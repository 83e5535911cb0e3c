"""The verb `plugin check`, and the same checks as cases for pytest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from unittest import SkipTest

from citebench._support.arguments import checked
from citebench.errors import CitebenchError, unknown_name
from citebench.registry import DEFAULT_TASK, registry, source_file
from citebench.runs.configured import ConfiguredModel, ModelChoice
from citebench.testing.rules import RULES, complete
from citebench.testing.trial import Trial


@dataclass(frozen=True)
class Check:
    """The check of that `name` on one `task`.

    Calling it raises `ModelError` if the model fails, and `unittest.SkipTest` if it does not apply.
    """

    task: str
    name: str
    _run: Callable[[], None]

    def __call__(self) -> None:
        """Run it."""
        self._run()

    def __str__(self) -> str:
        return f"{self.task}-{self.name}"


@checked
def plugin_checks(
    model: ModelChoice, *, task: str | None = None, settings: Mapping[str, object] | None = None
) -> list[Check]:
    """The checks of a model, as cases for `pytest.mark.parametrize`.

    Parameters
    ----------
    model
        A name, `path/to/file.py:Class`, or a subclass of `Model`.
    task
        By default each task that the name is registered for; for a file or a class, `impact`.
    settings
        They win over the model's `Settings.QUICK`.
    """
    trials = [Trial(name, model, settings or {}) for name in _tasks_to_check(model, task)]
    return [
        Check(trial.task, rule.__name__, partial(rule, trial)) for trial in trials for rule in RULES
    ]


@checked
def check_plugin(
    model: ModelChoice, *, task: str | None = None, settings: Mapping[str, object] | None = None
) -> dict[str, tuple[str, str]]:
    """Check a model on small simulated data.

    Parameters
    ----------
    model, task, settings
        As for `plugin_checks`.

    Returns
    -------
    dict
        For each check, `passed`, `failed` or `skipped`, and the cause.
    """
    checks = plugin_checks(model, task=task, settings=settings)
    # A mistyped setting is the user's fault, not the model's.
    ConfiguredModel.of(checks[0].task, model, settings)
    verdicts = {}
    broken_on = set()
    for check in checks:
        if check.task in broken_on:
            verdicts[str(check)] = "skipped", "the model does not run"
            continue
        verdict, _ = verdicts[str(check)] = _verdict(check)
        if check.name == complete.__name__ and verdict == "failed":
            broken_on.add(check.task)
    return verdicts


def _tasks_to_check(model: ModelChoice, task: str | None) -> list[str]:
    """A borrowed model is checked on the task that it was written for."""
    if not isinstance(model, str) or source_file(model):
        return [task or DEFAULT_TASK]
    if task:
        return [registry().model(task, model).task]
    if model.endswith(".py"):
        registry().model(DEFAULT_TASK, model)  # which says how to name the class
    if tasks := [spec.task for spec in registry().models if spec.name == model]:
        return tasks
    raise unknown_name("model", model, (spec.name for spec in registry().models))


def _verdict(check: Check) -> tuple[str, str]:
    try:
        check()
    except SkipTest as cause:
        return "skipped", str(cause)
    except CitebenchError as cause:
        return "failed", str(cause)
    return "passed", ""
