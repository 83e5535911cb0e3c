"""What models share: features, text vectors, graph sampling, layers and the training loop."""

from citebench._support.files import digest
from citebench._support.progress import progress
from citebench._support.spared import note_spared
from citebench._support.web import WebError, request
from citebench.data.corpus import rows_of
from citebench.data.formats.batch import Batch, Chunks, Reading
from citebench.metrics import silhouette
from citebench.tasks.rounding import whole_counts

__all__ = [
    "Batch",
    "Chunks",
    "Reading",
    "WebError",
    "digest",
    "note_spared",
    "progress",
    "request",
    "rows_of",
    "silhouette",
    "whole_counts",
]
