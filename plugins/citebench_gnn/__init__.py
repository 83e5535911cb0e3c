"""A plain graph network, as a baseline for the elaborate ones."""

from citebench import ModelSpec, hookimpl


@hookimpl
def register_models() -> list[ModelSpec]:
    summary = "PyTorch Geometric's SAGE, GAT or HGT, or no convolution, with a GRU over the years"
    return [
        ModelSpec(
            "gnn", f"{__name__}.model:Gnn", summary, task="impact", kind="baseline", pretrained=True
        )
    ]
