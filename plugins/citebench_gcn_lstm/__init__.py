"""GCN-LSTM and its two halves (Holm et al., 2022)."""

from citebench import ModelSpec, hookimpl

_MODELS = {
    "gcn-lstm": ("GcnLstm", "A GCN on each year's citation graph, and an LSTM over the years"),
    "gcn": ("Gcn", "GCN-LSTM's GCN alone"),
    "lstm": ("Lstm", "GCN-LSTM's LSTM alone"),
}


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name,
            f"{__name__}.model:{target}",
            summary,
            task="sequence",
            needs=[] if name == "lstm" else ["graph"],
            kind="published",
            pretrained=True,
            paper="Longitudinal Citation Prediction using Temporal Graph Neural Networks "
            "(SDU workshop at AAAI, 2022)",
            authors="Holm, Plank, Wright and Augenstein",
        )
        for name, (target, summary) in _MODELS.items()
    ]
