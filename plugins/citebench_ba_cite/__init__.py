"""BA-Cite: bias-aware citation prediction for new papers (Lu et al., 2026)."""

from citebench import ModelSpec, hookimpl


@hookimpl
def register_models() -> list[ModelSpec]:
    summary = (
        "Six feature agents and a two-stage HGT, in which the venue acts only through exposure"
    )
    return [
        ModelSpec(
            "ba-cite",
            f"{__name__}.model:BaCite",
            summary,
            task="cold-start",
            kind="published",
            paper="From Newborn to Impact: Bias-Aware Citation Prediction (WWW, 2026)",
            authors="Lu, Wu, Xu, Li, Liu, Ding, Sun, Lu and Zhang",
            code="https://github.com/Maekfei/BACite-WWW26",
        )
    ]
