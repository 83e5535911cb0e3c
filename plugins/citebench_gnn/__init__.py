"""A plain graph network, as a baseline for the elaborate ones."""

from citebench import ModelSpec, hookimpl

_CLASSES = {"impact": "Gnn", "sequence": "SequenceGnn", "cold-start": "CohortGnn"}


@hookimpl
def register_models() -> list[ModelSpec]:
    summary = "PyTorch Geometric's SAGE, GAT or HGT, or no convolution, with a GRU over the years"
    return [
        ModelSpec(
            "gnn", f"{__name__}.model:{name}", summary, task=task, kind="baseline", pretrained=True
        )
        for task, name in _CLASSES.items()
    ]
