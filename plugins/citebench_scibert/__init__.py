"""A pretrained Transformer, fine-tuned on title and abstract, or on citation contexts."""

from citebench import ModelSpec, hookimpl

# Each model's title and authors, by the name of its class.
_MODELS = {"Scibert": ("SciBERT", "Beltagy et al."), "Specter": ("SPECTER", "Cohan et al.")}
_PAPERS = {"Scibert": "SciBERT (2019)", "Specter": "SPECTER (2020)"}
# For each task: where its classes are, with the start of their names, and what they read.
_TASKS = {
    "impact": ("model:", "title and abstract"),
    "cold-start": ("model:Cohort", "title and abstract"),
    "source-tracing": ("tracing:Tracing", "citation contexts"),
}


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name.lower(),
            f"{__name__}.{prefix}{name}",
            f"{title}, fine-tuned on {inputs}",
            task=task,
            version="2",
            opens_versions=("1",),
            needs=() if task == "source-tracing" else ("text",),
            kind="published",
            pretrained=True,
            paper=_PAPERS[name],
            authors=authors,
        )
        for task, (prefix, inputs) in _TASKS.items()
        for name, (title, authors) in _MODELS.items()
    ]
