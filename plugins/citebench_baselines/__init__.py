"""The baselines that every model should beat."""

from citebench import ModelSpec, hookimpl

_SUMMARIES = {
    "mean": "The mean training label, on the log scale",
    "median": "The median training label, on the log scale",
    "persistence": "The last H years' citations again",
    "in-degree": "The citations that the graph already shows",
    "trees": "Boosted trees on citation history, neighbours, authors and venue",
}
_TRACING = {
    "constant": ("Constant", "The same score for every reference"),
    "random": ("Random", "A random order"),
    "mentions": ("Mentions", "How often the text cites a reference"),
    "trees": ("TracingTrees", "Boosted trees on mentions, places, cue words and titles"),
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
    "cold-start": {
        "mean": "simple:CohortMean",
        "median": "simple:CohortMedian",
        "trees": "trees:CohortTrees",
    },
}


@hookimpl
def register_models() -> list[ModelSpec]:
    forecasting = [
        ModelSpec(name, f"{__name__}.{target}", _SUMMARIES[name], task=task, kind="baseline")
        for task, targets in _TARGETS.items()
        for name, target in targets.items()
    ]
    tracing = [
        ModelSpec(
            name,
            f"{__name__}.{'tracing_trees' if name == 'trees' else 'tracing'}:{target}",
            summary,
            task="source-tracing",
            kind="baseline",
        )
        for name, (target, summary) in _TRACING.items()
    ]
    cue = 'Cited near "inspired by" or "motivated by"'
    return [
        *forecasting,
        *tracing,
        ModelSpec(
            "rule", f"{__name__}.tracing:CueRule", cue, task="source-tracing", kind="published"
        ),
    ]
