"""citetrace: our own model of source tracing."""

from citebench import ModelSpec, hookimpl


@hookimpl
def register_models() -> list[ModelSpec]:
    summary = (
        "Ranks references by how the text dwells on them, their names and titles, "
        "and their record elsewhere"
    )
    return [ModelSpec("citetrace", f"{__name__}.model:Citetrace", summary, task="source-tracing")]
