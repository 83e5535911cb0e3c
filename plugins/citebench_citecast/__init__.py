"""citecast: our own forecaster, for all three tasks of citation counts."""

from citebench import ModelSpec, hookimpl


@hookimpl
def register_models() -> list[ModelSpec]:
    summary = (
        "A distribution for each paper, from the field's growth and the momentum of its neighbours"
    )
    return [
        ModelSpec("citecast", f"{__name__}.model:{target}", summary, task=task)
        for task, target in {
            "impact": "Citecast",
            "sequence": "Citecast",
            "cold-start": "CohortCitecast",
        }.items()
    ]
