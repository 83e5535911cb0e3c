"""A pretrained Transformer, fine-tuned on title and abstract, or on citation contexts."""

from citebench import ModelSpec, hookimpl

_MODELS = {"scibert": "SciBERT", "specter": "SPECTER"}
_TASKS = {"impact": "model:", "cold-start": "model:Cohort", "source-tracing": "tracing:Tracing"}


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name,
            f"{__name__}.{prefix}{name.capitalize()}",
            f"{title}, fine-tuned on {'citation contexts' if task == 'source-tracing' else 'title and abstract'}",
            task=task,
            kind="published",
            pretrained=True,
        )
        for task, prefix in _TASKS.items()
        for name, title in _MODELS.items()
    ]
