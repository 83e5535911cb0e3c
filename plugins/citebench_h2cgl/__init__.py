"""H²CGL: hierarchical and heterogeneous contrastive graph learning (He et al., 2023)."""

from citebench import ModelSpec, hookimpl


@hookimpl
def register_models() -> list[ModelSpec]:
    summary = "A hierarchical graph network over yearly snapshots, with contrastive learning"
    return [
        ModelSpec(
            "h2cgl",
            f"{__name__}.model:H2cgl",
            summary,
            task="impact",
            kind="published",
            pretrained=True,
        )
    ]
