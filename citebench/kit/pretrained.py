"""Loads checkpoints through transformers."""

from typing import Any

from citebench._support.files import content_hash, digest
from citebench.errors import CitebenchError


def checkpoint_identity(name: str) -> str:
    """A cache key for a checkpoint. A local one can be trained further under the same name, so its files count."""
    return digest([name, content_hash(name) or []])


def load_checkpoint(name: str, advice: str = "", auto_class: str = "AutoModel") -> tuple[Any, Any]:
    """The tokenizer and the float32 network of a checkpoint on the Hugging Face Hub, or in a folder."""
    import transformers  # takes seconds, which cached results do without

    transformers.logging.disable_progress_bar()
    try:
        network = getattr(transformers, auto_class).from_pretrained(name, dtype="float32")
        return transformers.AutoTokenizer.from_pretrained(name), network.eval()
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise CitebenchError(
            f"The weights of {name!r} could not be had: {cause} {advice}".strip()
        ) from error
