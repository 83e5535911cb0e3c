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
            needs=["graph"],
            kind="published",
            pretrained=True,
            paper="H2CGL: Modeling dynamics of citation network for impact prediction "
            "(Information Processing & Management, 2023)",
            authors="He, Xue, Jiang, Kang, Zhao and Lu",
            code="https://github.com/ECNU-Text-Computing/H2CGL",
        )
    ]
