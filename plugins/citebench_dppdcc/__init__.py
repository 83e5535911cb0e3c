"""DPPDCC: impact through diffusion, conformity and contribution (Xue et al., 2024)."""

from citebench import ModelSpec, hookimpl

_PAPER = (
    "Predicting Scientific Impact Through Diffusion, Conformity, and Contribution Disentanglement"
)
_AUTHORS = "Xue et al."


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            "dppdcc",
            f"{__name__}.model:Dppdcc",
            "A dynamic graph network that splits impact into diffusion, conformity and "
            "contribution",
            task="impact",
            needs=["graph"],
            kind="published",
            pretrained=True,
            paper=_PAPER,
            authors=_AUTHORS,
            code="https://github.com/ECNU-Text-Computing/DPPDCC",
        ),
        ModelSpec(
            "dppdcc-shared",
            f"{__name__}.shared:SharedDppdcc",
            "Our faster variant of DPPDCC: each year's graph is encoded once for all targets",
            task="impact",
            needs=["graph"],
            kind="variant",
            pretrained=True,
            paper=_PAPER,
            authors=_AUTHORS,
        ),
    ]
