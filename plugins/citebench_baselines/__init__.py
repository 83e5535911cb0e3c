"""The baselines that every model should beat."""

from citebench import ModelSpec, hookimpl

_ANY_AGE = ["impact", "sequence"]
_COLD_START = ["cold-start"]
_TRACING = ["source-tracing"]

_MEAN = "The mean training label, on the log scale"
_MEDIAN = "The median training label, on the log scale"
_TREES = "Boosted trees on citation history, neighbours, authors and venue"
_TRACING_TREES = "Boosted trees on mentions, places, cue words and titles"

# Each row has a name, its tasks, its class and its summary.
_BASELINES = [
    ("mean", _ANY_AGE, "simple:Mean", _MEAN),
    ("mean", _COLD_START, "simple:CohortMean", _MEAN),
    ("median", _ANY_AGE, "simple:Median", _MEDIAN),
    ("median", _COLD_START, "simple:CohortMedian", _MEDIAN),
    ("persistence", _ANY_AGE, "simple:Persistence", "The last H years' citations again"),
    ("rate", _ANY_AGE, "simple:Rate", "The last year's citations, times H"),
    ("trees", _ANY_AGE, "trees:Trees", _TREES),
    ("trees", _COLD_START, "trees:CohortTrees", _TREES),
    ("in-degree", ["sequence"], "simple:InDegree", "The citations that the graph already shows"),
    ("constant", _TRACING, "tracing:Constant", "The same score for every reference"),
    ("random", _TRACING, "tracing:Random", "A random order"),
    ("mentions", _TRACING, "tracing:Mentions", "How often the text cites a reference"),
    ("trees", _TRACING, "tracing_trees:TracingTrees", _TRACING_TREES),
]


@hookimpl
def register_models() -> list[ModelSpec]:
    baselines = [
        ModelSpec(name, f"{__name__}.{target}", summary, task=tasks, kind="baseline")
        for name, tasks, target, summary in _BASELINES
    ]
    rule = ModelSpec(
        "rule",
        f"{__name__}.tracing:CueRule",
        'Cited near "inspired by" or "motivated by"',
        task=_TRACING,
        kind="published",
        paper="PST-Bench: Tracing and Benchmarking the Source of Publications, arXiv 2024",
        authors="Fanjin Zhang, Kun Cao, Yukuo Cen, Jifan Yu, Da Yin and Jie Tang",
        code="https://github.com/THUDM/paper-source-trace",
    )
    return [*baselines, rule]
