"""The text of `citebench list`."""

from collections.abc import Sequence

from tabulate import tabulate

from citebench.registry import AnySpec, Registry


def describe_registry(found: Registry, imported: list[str]) -> str:
    """A table for each kind of thing that was `found`, with the `imported` corpora."""
    models = [
        (
            spec.name,
            ", ".join(found.tasks_of(spec.name)),
            spec.kind,
            spec.summary + (" [pretrained]" if spec.pretrained else ""),
        )
        for spec in _first_of_each(found.models)
    ]
    tables: dict[tuple[str, ...], Sequence[tuple[str, ...]]] = {
        ("Task", ""): [(spec.name, spec.summary) for spec in found.tasks],
        ("Model", "Tasks", "Kind", ""): models,
        ("Data set", ""): [
            *((spec.name, spec.summary) for spec in _first_of_each(found.datasets)),
            *((name, "Imported") for name in imported),
        ],
        ("Format", ""): [(spec.name, spec.summary) for spec in found.formats],
    }
    return "\n\n".join(
        tabulate(rows, headers, disable_numparse=True) for headers, rows in tables.items() if rows
    )


def _first_of_each(specs: list[AnySpec]) -> list[AnySpec]:
    """A name may be registered for several tasks."""
    first: dict[str, AnySpec] = {}
    return [spec for spec in specs if first.setdefault(spec.name, spec) is spec]
