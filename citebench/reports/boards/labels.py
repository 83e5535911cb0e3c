"""How the setup and the model of a result are written for people."""

from citebench.runs import Result

SHORT_HASH = 6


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


def row_name(result: Result) -> str:
    """The model of a `result`, with what sets the run apart from the model's defaults."""
    settings = [f"{name}={_typed(value)}" for name, value in result.changed_settings.items()]
    changes = [result.variant] if result.variant else settings
    if result.trials:
        changes.append(f"best of {result.trials}")
    return f"{result.model} ({', '.join(changes)})" if changes else result.model


def full_row_name(result: Result) -> str:
    """The row name of a `result`, with what tells it from other code under the same name."""
    code = result.configuration[:SHORT_HASH]
    return f"{row_name(result)} (version {result.model_version}, {code})"


def _typed(value: object) -> str:
    """A setting as `--set` takes it."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
