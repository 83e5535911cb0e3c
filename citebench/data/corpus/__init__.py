"""What tasks work on (papers and citations, full texts, sentiments), and how it is put together."""

from citebench.data.corpus.assembly import build_corpus
from citebench.data.corpus.corpus import Corpus, Dropped, Floats, Ints
from citebench.data.corpus.documents import Documents
from citebench.data.corpus.rows import rows_of
from citebench.data.corpus.sentiments import Sentiments

__all__ = [
    "Corpus",
    "Documents",
    "Dropped",
    "Floats",
    "Ints",
    "Sentiments",
    "build_corpus",
    "rows_of",
]
