"""The baselines that every model should beat."""

from citebench import ModelSpec, hookimpl

_SUMMARIES = {
    "mean": "The mean training label, on the log scale",
    "median": "The median training label, on the log scale",
    "persistence": "The last H years' citations again",
    "in-degree": "The citations that the graph already shows",
    "trees": "Boosted trees on citation history, neighbours, authors and venue",
}
_FROM_HISTORY = {
    "mean": "simple:Mean",
    "median": "simple:Median",
    "persistence": "simple:Persistence",
    "trees": "trees:Trees",
}
_TARGETS = {
    "impact": _FROM_HISTORY,
    "sequence": _FROM_HISTORY | {"in-degree": "simple:InDegree"},
    "cold-start": {"mean": "simple:CohortMean", "median": "simple:CohortMedian", "trees": "trees:CohortTrees"},
}


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(name, f"{__name__}.{target}", _SUMMARIES[name], task=task, kind="baseline")
        for task, targets in _TARGETS.items()
        for name, target in targets.items()
    ]
