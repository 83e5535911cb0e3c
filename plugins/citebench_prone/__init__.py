"""ProNE (Zhang et al., IJCAI 2019), as a baseline of source tracing."""

from citebench import ModelSpec, hookimpl


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            "prone",
            f"{__name__}.model:Prone",
            "The likeness of a paper and its reference in an embedding of the citation graph",
            task="source-tracing",
            version="2",
            opens_versions=("1",),
            kind="published",
            paper="ProNE: Fast and Scalable Network Representation Learning, IJCAI 2019",
            authors="Zhang, Dong, Wang, Tang and Ding",
            code="https://github.com/THUDM/ProNE",
        )
    ]
