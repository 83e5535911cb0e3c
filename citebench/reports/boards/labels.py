"""How the setup and the model of a result are written for people."""

from collections import Counter
from collections.abc import Iterable, Sequence

from citebench._support.files import digest
from citebench.runs import Result

SHORT_HASH = 6
_DECIMALS = 3
_SMALLEST_P = 0.001
_MOST_NAMES = 6


def setup(result: Result) -> str:
    """The protocol, split and years of a `result`, in one line."""
    return ", ".join([f"{result.protocol} protocol", f"{result.split} split", *window(result)])


def window(result: Result) -> list[str]:
    """A phrase for each of the years of a `result`, and for its limit on targets."""
    phrases = {name: f"{name} year {year}" for name, year in result.years.items()}
    if "horizon" in phrases:
        phrases["horizon"] = f"horizon {result.years['horizon']}"
    if "test" in phrases and result.split != "test":
        phrases["test"] += " (not scored)"
    sample = [f"at most {result.max_targets:,} targets"] if result.max_targets else []
    return [*phrases.values(), *sample]


def scored_year(result: Result) -> int | None:
    """The last year that the model of a `result` saw before it was scored, if it has years."""
    return result.years.get("scored", result.years.get("test"))


def window_names(results: Sequence[Result]) -> list[str]:
    """For each of the `results` of some boards, its data set and what tells it from the others."""
    is_one_task = len({result.task for result in results}) == 1
    spellings = []
    for result in results:
        data = f"{result.data} (simulated)" if result.simulated else result.data
        name = data if is_one_task else f"{result.task} on {data}"
        in_year = f"{name} {scored_year(result) or ''}".strip()
        in_full = f"{name} ({', '.join(window(result))})" if window(result) else name
        hashes = result.fingerprint, digest([result.comparison_key, setup(result)])
        with_hashes = [f"{in_full} {code[:SHORT_HASH]}" for code in hashes]
        spellings.append([name, in_year, in_full, *with_hashes])
    return _shortest_distinct(spellings)


def row_name(result: Result) -> str:
    """The model of a `result`, with its variant, its trials, or else its changed settings."""
    return row_names(result)[0]


def row_names(result: Result) -> list[str]:
    """The names that the row of a `result` goes by, from the usual one to the most exact."""
    rounding = ["whole counts"] if result.whole_counts else []
    settings = assignments(result.changed_settings)
    changes = [result.variant, *rounding] if result.variant else [*settings, *rounding]
    trials = [f"best of {result.trials}"] if result.trials else []
    in_full = _named(result.model, [*changes, *trials])
    code = f"version {result.model_version}, {result.configuration[:SHORT_HASH]}"
    variant = [result.variant] if result.variant else []
    usual = _named(result.model, [*variant, *trials]) if trials else in_full
    return [usual, in_full, f"{in_full} ({code})"]


def distinct_names(results: Sequence[Result]) -> list[str]:
    """For each of the `results` of some rows, the first of its names that no other row has."""
    return _shortest_distinct([row_names(result) for result in results])


def assignments(settings: dict[str, object]) -> list[str]:
    """The `settings` as `--set` takes them."""
    return [
        f"{name}={','.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in settings.items()
    ]


def listed(names: Iterable[str], conjunction: str = "and") -> str:
    """The `names` as in "a, b and c", or with another `conjunction`."""
    *others, last = names
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def briefly_listed(rows: Sequence[str], conjunction: str = "and") -> str:
    """The names of some `rows`, `listed` with a `conjunction`. Of many, only the first few."""
    if len(rows) <= _MOST_NAMES:
        return listed(rows, conjunction)
    named = _MOST_NAMES - 2
    return listed([*rows[:named], f"{len(rows) - named} other rows"], conjunction)


def score_as_text(score: float | None) -> str:
    """A `score` as all boards and rankings write one."""
    return "" if score is None else f"{score:z.{_DECIMALS}f}"


def p_as_text(p_value: float) -> str:
    """A `p_value` as in "p = 0.03" and "p < 0.001"."""
    return f"p < {_SMALLEST_P}" if p_value < _SMALLEST_P else f"p = {p_value:.2g}"


def interval_as_text(interval: tuple[float, float] | None, sign: str = "") -> str:
    """An `interval` as in "0.238 to 0.265". A `sign` of "+" is written before positive ends."""
    return " to ".join(f"{end:{sign}.{_DECIMALS}f}" for end in interval or ())


def _named(model: str, phrases: Sequence[str]) -> str:
    return f"{model} ({', '.join(phrases)})" if phrases else model


def _shortest_distinct(spellings: Sequence[Sequence[str]]) -> list[str]:
    """For each thing, the first of its equally many `spellings` that tells it from the others."""
    names = [each[0] for each in spellings]
    for longer in list(zip(*spellings, strict=True))[1:]:
        uses = Counter(names)
        names = [new if uses[old] > 1 else old for old, new in zip(names, longer, strict=True)]
    return names
