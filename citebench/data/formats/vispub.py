"""The files of vispubdata.org, with the tracks of "Thirty-two Years of IEEE VIS"."""

import json
from pathlib import Path

import polars as pl

from citebench.data.corpus import Corpus, build_corpus


def read(folder: Path) -> Corpus:
    """The papers listed in a `folder`, joined by DOI to their text, authors and track."""
    listed = _by_doi(folder / "results/citations_references_vispubdata.csv", "DOI")
    authors = (
        _by_doi(folder / "results/DedupedAuthors-Papers-Position-Affiliation.csv", "Paper DOI")
        .sort(pl.col("PositionNumber").cast(pl.Int32), maintain_order=True)
        .group_by("id")
        .agg(authors="Author Names", affiliations="Affiliation")
    )
    tracks = _by_doi(folder / "32vis/ht_cleaned_paper_df.csv", "DOI").select(
        "id", track=pl.concat_str("Conference", "PaperType", separator="-")
    )
    papers = (
        _records(folder)
        .join(listed, on="id", how="semi")
        .join(authors, on="id", how="left")
        .join(tracks, on="id", how="left")
        .with_columns(venue=pl.coalesce("track", "file"))
    )
    # As lists, since text would be parted again at the space in a few damaged DOIs.
    references = listed.select(citing="id", cited=pl.col("citedPapers").str.split(";"))
    return build_corpus(papers, references.drop_nulls())


def _by_doi(path: Path, column: str) -> pl.DataFrame:
    table = pl.read_csv(path, infer_schema=False, glob=False)
    return table.with_columns(id=pl.col(column).str.strip_chars().str.to_lowercase())


def _records(folder: Path) -> pl.DataFrame:
    records = [
        {
            "id": article["doi"].lower(),
            # The conference's year. The journal issue, in `publication_year`, is often later.
            "year": int(path.parent.parent.name),
            "title": article.get("title"),
            "abstract": article.get("abstract"),
            "keywords": article.get("index_terms", {}).get("author_terms", {}).get("terms", []),
            "file": path.stem.removeprefix("articles-"),
        }
        for path in sorted(folder.glob("*/original_data/articles-*.json"))
        for article in json.loads(path.read_bytes())["articles"]
        if "doi" in article
    ]
    table = pl.DataFrame(records, infer_schema_length=None)
    return table.unique("id", keep="first", maintain_order=True)
