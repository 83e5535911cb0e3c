"""The errors that citebench reports as one message, without a traceback."""

import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

# The exit codes of a command.
FAILED, MISTAKE, INTERRUPTED = 1, 2, 130
_EXAMPLES = 3
_LONGEST_EXAMPLE = 80
_LEAST_LIKENESS = 0.5


class CitebenchError(Exception):
    """Something that the user can put right; the message names the cause."""


class ModelError(CitebenchError):
    """A model raised, or returned predictions that cannot be scored."""


class UnsuitableDataError(CitebenchError):
    """The data lacks what a model needs, such as a graph."""


class PredictionsError(CitebenchError):
    """Predictions do not fit their targets."""


class NoCitationsError(CitebenchError):
    """A source has papers, but no citations of them to learn from."""


class CallError(CitebenchError, ValueError):
    """Code called a query or the training examples wrongly, so its place belongs in the message."""


@contextmanager
def blame(what: str, kind: type[CitebenchError] = CitebenchError) -> Iterator[None]:
    """Turn anything that a plugin's code raises into one error of this `kind`.

    Its message begins with `what`, and ends with the file and line.
    """
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, CitebenchError) and not isinstance(error, CallError):
            raise
        if _is_interruption(error):
            raise KeyboardInterrupt from None
        place, cause = _place_of(error), " ".join(str(error).split())
        raise kind(
            f"{what} with {type(error).__name__}: {cause} "
            f"({Path(place.filename).name}, line {place.lineno})"
        ) from error


def _is_interruption(error: BaseException | None) -> bool:
    """Ctrl-C inside compiled code, such as numba's, arrives as the cause of a `SystemError`."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__
    return error is not None


def _place_of(error: BaseException) -> traceback.FrameSummary:
    """The last line of the user's own code, or else the last line of all."""
    frames = traceback.extract_tb(error.__traceback__)
    libraries = [
        str(Path(__file__).parent),
        sysconfig.get_path("stdlib"),
        sysconfig.get_path("purelib"),
    ]
    own = [
        frame for frame in frames if not any(map(Path(frame.filename).is_relative_to, libraries))
    ]
    return (own or frames)[-1]


def unknown_name(kind: str, name: str, known: Iterable[str]) -> CitebenchError:
    """The error for a mistyped `name` of some `kind`, with the nearest of the `known` ones."""
    names = sorted(set(known))
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=_LEAST_LIKENESS)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    available = ", ".join(names) or "none"
    return CitebenchError(f"Unknown {kind} {name!r}.{hint} Available: {available}.")


def first_few(values: Iterable[object]) -> str:
    """Up to three of the `values`, quoted, as examples in a message."""
    shown = [repr(value)[:_LONGEST_EXAMPLE] for value in islice(values, _EXAMPLES + 1)]
    return ", ".join(shown[:_EXAMPLES]) + (", ..." if len(shown) > _EXAMPLES else "")


def type_of(value: object) -> str:
    """The type of a `value` in words, as in "an int" and "a list"."""
    name = type(value).__name__
    return f"an {name}" if name[0].lower() in "aeiou" else f"a {name}"


def count_of(number: int, noun: str) -> str:
    """The `number` with its `noun`, as in "1 paper" and "1,200 papers"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
