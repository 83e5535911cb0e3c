"""Chooses the settings to try next, with Optuna. It fits nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic_core import to_jsonable_python

from citebench._support.arguments import plain
from citebench.errors import CitebenchError, type_of, unknown_name
from citebench.model import Range, Settings

if TYPE_CHECKING:
    from optuna.distributions import BaseDistribution

# Trials are chosen so many at a time, from the scores of all earlier rounds. The number is fixed,
# so that no choice depends on how many workers there are.
ROUND = 4
_MOST_DRAWS = 200
Values = dict[str, Any]


class SearchSpace:
    """The space that the class of some `settings` declares, without the `fixed` names."""

    def __init__(self, settings: Settings, fixed: Sequence[str]) -> None:
        kind = type(settings)
        if not isinstance(kind.SPACE, Mapping):
            raise CitebenchError(f"SPACE must be a dict by setting, not {type_of(kind.SPACE)}.")
        for name, values in kind.SPACE.items():
            if name not in kind.model_fields:
                raise unknown_name("setting in SPACE", name, kind.model_fields)
            if not isinstance(values, Range) and not (isinstance(values, list | tuple) and values):
                raise CitebenchError(
                    f"In SPACE, {name} must be a citebench.Range or a list of values, "
                    f"not {values!r}."
                )
        self._start = settings.model_dump(mode="json")
        self._parts: dict[str, Range | list[Any]] = {
            name: values if isinstance(values, Range) else to_jsonable_python(plain(values))
            for name, values in kind.SPACE.items()
            if name not in fixed
        }

    def __bool__(self) -> bool:
        return bool(self._parts)

    def describe(self) -> dict[str, Any]:
        """The space as plain data."""
        return {
            name: asdict(part) if isinstance(part, Range) else part
            for name, part in self._parts.items()
        }

    def draws(self, earlier: Sequence[tuple[Values, float]], seed: int) -> Iterator[Values]:
        """Settings for the round that follows the `earlier` trials, each given with its loss.

        The first round is random, and the others come from the TPE sampler. They depend on nothing
        but the arguments and the `seed`. A draw may repeat an earlier trial.
        """
        import optuna  # slow to import, and not needed once a search is finished

        distributions = {name: _distribution(part) for name, part in self._parts.items()}
        round_seed = int(np.random.SeedSequence([seed, len(earlier)]).generate_state(1)[0])
        sampler = optuna.samplers.TPESampler(n_startup_trials=ROUND, seed=round_seed)
        with _quiet_optuna():
            study = optuna.create_study(sampler=sampler)
        for values, loss in earlier:
            params = self._as_params(self._start | values)
            known = {name: distributions[name] for name in params}
            trial = optuna.trial.create_trial(params=params, distributions=known, value=loss)
            study.add_trial(trial)
        drawn: list[Values] = []
        for _ in range(_MOST_DRAWS):
            values = self._as_values(study.ask(distributions).params)
            if values not in drawn:
                drawn.append(values)
                yield values

    def _as_params(self, values: Values) -> Values:
        """Optuna takes a choice by its position. A default outside the space is left out."""
        params: Values = {}
        for name, part in self._parts.items():
            value = values[name]
            if not isinstance(part, Range):
                if value in part:
                    params[name] = part.index(value)
            elif _holds(part, value):
                params[name] = value
        return params

    def _as_values(self, params: Mapping[str, Any]) -> Values:
        return {name: _value(part, params[name]) for name, part in self._parts.items()}


def _is_whole(part: Range) -> bool:
    return isinstance(part.low, int) and isinstance(part.high, int)


def _holds(part: Range, value: object) -> bool:
    if not (isinstance(value, int | float) and part.low <= value <= part.high):
        return False
    return value == int(value) or not _is_whole(part)


def _distribution(part: Range | list[Any]) -> "BaseDistribution":
    from optuna import distributions

    if not isinstance(part, Range):
        return distributions.CategoricalDistribution(list(range(len(part))))
    if _is_whole(part):
        return distributions.IntDistribution(int(part.low), int(part.high), log=part.log)
    return distributions.FloatDistribution(part.low, part.high, log=part.log)


def _value(part: Range | list[Any], param: Any) -> Any:
    if not isinstance(part, Range):
        return part[param]
    if isinstance(param, int):
        return param
    # Three digits are easy to read and to type.
    return min(max(float(f"{param:.3g}"), part.low), part.high)


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    from optuna import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity(logging.WARNING)
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
