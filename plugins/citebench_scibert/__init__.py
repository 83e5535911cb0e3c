"""A pretrained Transformer, fine-tuned on title and abstract."""

from citebench import ModelSpec, hookimpl

_MODELS = {"scibert": "SciBERT", "specter": "SPECTER"}
_TASKS = {"impact": "", "cold-start": "Cohort"}


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name,
            f"{__name__}.model:{prefix}{name.capitalize()}",
            f"{title}, fine-tuned on title and abstract",
            task=task,
            kind="published",
            pretrained=True,
        )
        for task, prefix in _TASKS.items()
        for name, title in _MODELS.items()
    ]
