"""What models share: features, text vectors, graph sampling, layers and the training loop."""

from citebench.files import digest
from citebench.formats.batch import Batch, Chunks, Reading
from citebench.metrics import silhouette
from citebench.progress import progress
from citebench.web import WebError, request

__all__ = ["Batch", "Chunks", "Reading", "WebError", "digest", "progress", "request", "silhouette"]
