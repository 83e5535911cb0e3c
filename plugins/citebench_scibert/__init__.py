"""A pretrained Transformer, fine-tuned on title and abstract, or on citation contexts."""

from citebench import ModelSpec, hookimpl

# Each model's title, paper and authors, by the name of its class.
_MODELS = {
    "Scibert": (
        "SciBERT",
        "SciBERT: A Pretrained Language Model for Scientific Text (EMNLP, 2019)",
        "Beltagy, Lo and Cohan",
    ),
    "Specter": (
        "SPECTER",
        "SPECTER: Document-level Representation Learning using Citation-informed Transformers "
        "(ACL, 2020)",
        "Cohan, Feldman, Beltagy, Downey and Weld",
    ),
    "Specter2": (
        "SPECTER2's base",
        "SciRepEval: A Multi-Format Benchmark for Scientific Document Representations "
        "(EMNLP, 2023)",
        "Singh, D'Arcy, Cohan, Downey and Feldman",
    ),
}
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
            paper=paper,
            authors=authors,
        )
        for task, (prefix, inputs) in _TASKS.items()
        for name, (title, paper, authors) in _MODELS.items()
    ]
