"""citecast: our own forecaster, for all three tasks of citation counts."""

from citebench import ModelSpec, hookimpl


@hookimpl
def register_models() -> list[ModelSpec]:
    summary = (
        "A distribution for each paper, from the field's growth and the momentum of its neighbours"
    )
    tasks_by_class = {"Citecast": ["impact", "sequence"], "CohortCitecast": ["cold-start"]}
    return [
        ModelSpec(
            "citecast",
            f"{__name__}.model:{name}",
            summary,
            task=tasks,
            version="2",
            opens_versions=("1",),
        )
        for name, tasks in tasks_by_class.items()
    ]
