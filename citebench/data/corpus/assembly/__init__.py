"""The one way in. Data frames, `--data PATH` and `data import` all become a corpus here.

A reader gives `Batch`es. `prepare` cleans and filters each, on any core. The `Assembler` joins
them, checks that the result is plausible, and finds the last full year.
"""

from citebench.data.corpus.assembly.assembler import Assembler, ImportReport
from citebench.data.corpus.assembly.batch import Batch, Chunk, Chunks, CountedYears
from citebench.data.corpus.assembly.filters import Filters
from citebench.data.corpus.assembly.full_year import with_last_full_year
from citebench.data.corpus.assembly.in_memory import build_corpus, corpus_of
from citebench.data.corpus.assembly.prepared import PreparedBatch, prepare

__all__ = [
    "Assembler",
    "Batch",
    "Chunk",
    "Chunks",
    "CountedYears",
    "Filters",
    "ImportReport",
    "PreparedBatch",
    "build_corpus",
    "corpus_of",
    "prepare",
    "with_last_full_year",
]
