"""A folder with a table of papers and one of citations."""

from pathlib import Path

from citebench.corpus import Corpus, build_corpus
from citebench.corpus.corpus import PAPER_SCHEMA
from citebench.errors import CitebenchError
from citebench.formats.table import SUFFIXES, read_table
from citebench.progress import log


def read(folder: Path) -> Corpus:
    """Read `papers` and `citations`, each as CSV or Parquet."""
    papers = read_table(_find(folder, "papers"), ("id", "year"))
    citations = read_table(_find(folder, "citations"), ("citing", "cited"))
    if ignored := [name for name in papers.columns if name not in PAPER_SCHEMA]:
        log.info("Columns of the papers that are not used: %s", ", ".join(ignored))
    return build_corpus(papers, citations)


def _find(folder: Path, stem: str) -> Path:
    found = sorted(p for p in folder.iterdir() if p.stem.lower() == stem and p.suffix.lower() in SUFFIXES)
    if not found:
        raise CitebenchError(f"{folder} has no {stem}.csv or {stem}.parquet.")
    if len(found) > 1:
        raise CitebenchError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one.")
    return found[0]
