"""HINTS: citation curves from the past of a paper's neighbours (Jiang et al., 2021)."""

from citebench import ModelSpec, hookimpl

_CLASSES = {"impact": "Hints", "cold-start": "CohortHints"}


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            "hints",
            f"{__name__}.model:{name}",
            "Imputes a paper's past from its neighbours, and predicts a citation curve",
            task=task,
            version="2",
            kind="adapted",
            pretrained=True,
            paper=(
                "HINTS: Citation Time Series Prediction for New Publications via Dynamic "
                "Heterogeneous Information Network Embedding (WWW, 2021)"
            ),
            authors="Jiang, Koch and Sun",
            code="https://github.com/songjiang0909/HINTS_code",
        )
        for task, name in _CLASSES.items()
    ]
