"""A corpus on disk: two Parquet files and a JSON file that is written last."""

import json
from dataclasses import asdict
from pathlib import Path

import polars as pl

from citebench.corpus.corpus import Corpus, Dropped
from citebench.errors import CitebenchError
from citebench.files import atomic, write_text

FORMAT = 1


def is_stored(folder: Path) -> bool:
    """Whether `save` ran to its end here."""
    return (folder / "corpus.json").is_file()


def save(corpus: Corpus, folder: Path) -> None:
    """Store a corpus in a folder that holds no other."""
    for name, table in (("papers", corpus.papers), ("links", corpus.citations)):
        with atomic(folder / f"{name}.parquet") as scratch:
            table.write_parquet(scratch)
    facts = {
        "format": FORMAT,
        "last_full_year": corpus.last_full_year,
        "simulated": corpus.simulated,
        "dropped": asdict(corpus.dropped),
    }
    write_text(folder / "corpus.json", json.dumps(facts))


def load(folder: Path) -> Corpus:
    """Open a stored corpus."""
    try:
        facts = json.loads((folder / "corpus.json").read_bytes())
        if facts["format"] > FORMAT:
            raise CitebenchError(f"{folder} was stored by a newer citebench. Upgrade to open it.")
        papers, links = (pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in ("papers", "links"))
    except (OSError, ValueError, pl.exceptions.PolarsError) as error:
        raise CitebenchError(f"The stored corpus in {folder} is damaged ({error}). Delete that folder.") from error
    return Corpus(papers, links, facts["last_full_year"], facts["simulated"], Dropped(**facts["dropped"]))
