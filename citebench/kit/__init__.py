"""What models share: features, text vectors, graph sampling, layers and the training loop."""

from citebench.files import digest
from citebench.progress import progress

__all__ = ["digest", "progress"]
