"""The errors that citebench reports as one message, without a traceback."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from pathlib import Path


class CitebenchError(Exception):
    """Something that the user can put right; the message names the cause."""


class ModelError(CitebenchError):
    """A model raised, or returned predictions that cannot be scored."""


class PredictionsError(CitebenchError):
    """Predictions do not fit their targets."""


@contextmanager
def blame(what: str, kind: type[CitebenchError] = CitebenchError) -> Iterator[None]:
    """Turn anything that a plugin's code raises into one message that says where."""
    try:
        yield
    except CitebenchError:
        raise
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = " ".join(str(error).split())
        raise kind(
            f"{what} with {type(error).__name__}: {cause} ({Path(place.filename).name}, line {place.lineno})"
        ) from error


def unknown_name(kind: str, name: str, known: Iterable[str]) -> CitebenchError:
    """The error for a mistyped name, with the nearest known one."""
    names = sorted(set(known))
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return CitebenchError(f"Unknown {kind} {name!r}.{hint} Available: {', '.join(names) or 'none'}.")


def first_few(values: Iterable[object]) -> str:
    """Up to three values, quoted, as examples in a message."""
    shown = [repr(value)[:80] for value in islice(values, 4)]
    return ", ".join(shown[:3]) + (", ..." if len(shown) > 3 else "")
