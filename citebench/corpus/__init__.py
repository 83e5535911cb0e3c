"""What tasks work on: papers and citations, full texts or sentiments; their store; the simulator."""

from citebench.corpus.build import build_corpus
from citebench.corpus.corpus import Corpus, Dropped, Floats, Ints
from citebench.corpus.documents import Documents
from citebench.corpus.sentiments import Sentiments

__all__ = ["Corpus", "Documents", "Dropped", "Floats", "Ints", "Sentiments", "build_corpus"]
