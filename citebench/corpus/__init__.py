"""Papers and citations: the corpus, its cut at a year, its store and its simulator."""

from citebench.corpus.build import build_corpus
from citebench.corpus.corpus import Corpus, Dropped, Floats, Ints

__all__ = ["Corpus", "Dropped", "Floats", "Ints", "build_corpus"]
