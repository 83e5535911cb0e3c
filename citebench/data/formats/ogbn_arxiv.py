"""The files of `ogbn-arxiv`, from the Open Graph Benchmark."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from citebench.data.corpus import Corpus, build_corpus


def read(folder: Path) -> Corpus:
    """The papers in a `folder` that cite one of their own or an earlier year.

    As published, the graph has no isolated node. So a paper without such a reference is there only
    because it gets cited, which would tell a model its future.
    """
    years = _table(folder / "node_year.csv.gz", has_header=False).to_series()
    labels = _table(folder / "node-label.csv.gz", has_header=False).to_series()
    categories = _table(folder / "labelidx2arxivcategeory.csv.gz")["arxiv category"]
    ids = _table(folder / "nodeidx2paperid.csv.gz")["paper id"].cast(pl.String)
    citing, cited = sparse.load_npz(folder / "adj_full.npz").nonzero()

    looks_back = (years.gather(cited) <= years.gather(citing)).to_numpy() & (citing != cited)
    is_kept = np.bincount(citing[looks_back], minlength=len(ids)) > 0
    papers = pl.DataFrame({"id": ids, "year": years, "venue": categories.gather(labels)})
    citations = pl.DataFrame({"citing": ids.gather(citing), "cited": ids.gather(cited)})
    return build_corpus(papers.filter(is_kept), citations)


def _table(path: Path, *, has_header: bool = True) -> pl.DataFrame:
    return pl.read_csv(path, has_header=has_header, glob=False)
