"""The text of `citebench list`."""

from collections.abc import Sequence

from tabulate import tabulate

from citebench.registry import Registry


def describe_registry(found: Registry) -> str:
    """A table for each kind of thing that plugins register."""
    models = [
        (
            spec.name,
            ", ".join(found.tasks_of(spec.name)),
            spec.kind,
            spec.summary + (" [pretrained]" if spec.pretrained else ""),
        )
        for spec in {spec.name: spec for spec in found.models}.values()
    ]
    tables: dict[tuple[str, ...], Sequence[tuple[str, ...]]] = {
        ("Task", ""): [(spec.name, spec.summary) for spec in found.tasks],
        ("Model", "Tasks", "Kind", ""): models,
        ("Data set", ""): [(spec.name, spec.summary) for spec in found.datasets],
        ("Format", ""): [(spec.name, spec.summary) for spec in found.formats],
    }
    return "\n\n".join(tabulate(rows, headers, disable_numparse=True) for headers, rows in tables.items() if rows)
