"""ProNE (Zhang et al., IJCAI 2019), as a baseline of source tracing."""

from citebench import ModelSpec, hookimpl


@hookimpl
def register_models() -> list[ModelSpec]:
    summary = "The likeness of a paper and its reference in an embedding of the citation graph"
    return [
        ModelSpec(
            "prone", f"{__name__}.model:Prone", summary, task="source-tracing", kind="published"
        )
    ]
