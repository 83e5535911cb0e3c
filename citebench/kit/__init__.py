"""What models share: features, text vectors, graph sampling, layers and the training loop."""

from citebench._support.files import digest
from citebench._support.progress import progress
from citebench._support.web import WebError, request
from citebench.data.corpus import rows_of
from citebench.data.formats.batch import Batch, Chunks, Reading
from citebench.metrics import silhouette

__all__ = [
    "Batch",
    "Chunks",
    "Reading",
    "WebError",
    "digest",
    "progress",
    "request",
    "rows_of",
    "silhouette",
]
