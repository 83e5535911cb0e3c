"""The clusterings of Liu, Citation Sentiment Changes Analysis, and a control."""

from citebench import ModelSpec, hookimpl

_PUBLISHED = {
    "edr": ("Edr", "k-means on seven estimators of the eddy dissipation rate"),
    "g-values": ("GValues", "k-means on the sums and the share of praise and blame"),
    "edr-g": ("EdrG", "k-means on the features of both edr and g-values"),
}


@hookimpl
def register_models() -> list[ModelSpec]:
    published = [
        ModelSpec(
            name,
            f"{__name__}.model:{target}",
            summary,
            task="sentiment",
            kind="published",
            paper="Citation Sentiment Changes Analysis",
            authors="Haixia Liu",
        )
        for name, (target, summary) in _PUBLISHED.items()
    ]
    control = ModelSpec(
        "length",
        f"{__name__}.model:Length",
        "k-means on the length of the sequence alone",
        task="sentiment",
        kind="baseline",
    )
    return [*published, control]
