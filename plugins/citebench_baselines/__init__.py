"""The baselines that every model should beat."""

from citebench import ModelSpec, hookimpl

_MODELS = {
    "mean": ("simple:Mean", "The mean training label, on the log scale"),
    "median": ("simple:Median", "The median training label, on the log scale"),
    "persistence": ("simple:Persistence", "The last H years' citations again"),
    "trees": ("trees:Trees", "Boosted trees on citation history, neighbours, authors and venue"),
}


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(name, f"{__name__}.{target}", summary, task="impact", kind="baseline")
        for name, (target, summary) in _MODELS.items()
    ]
