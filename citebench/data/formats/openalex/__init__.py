"""OpenAlex's works: pages of the API, the snapshot, and the website's CSV export."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl

from citebench.data.formats import records
from citebench.data.formats.batch import Batch, Chunks, Reading
from citebench.data.formats.files import files_in, is_data, stem
from citebench.data.formats.openalex import export, works
from citebench.data.formats.openalex.conventions import full_id
from citebench.data.formats.table import is_table, open_table

# The snapshot has a folder for each kind of entity.
_OTHER_ENTITIES = {
    "authors",
    "concepts",
    "domains",
    "fields",
    "funders",
    "institutions",
    "keywords",
    "publishers",
    "sources",
    "subfields",
    "topics",
    "parquet",
}


def chunks(paths: Sequence[Path], reading: Reading) -> Chunks:
    """The batches of the files and folders in `paths`. `reading` may allow broken records."""
    files = files_in(paths, lambda file: is_data(file) and not _of_other_entities(file, paths))
    merged = [file for file in files if "merged_ids" in file.parts]
    deleted = [file for file in files if stem(file) == "deleted_ids"]
    for path in files:
        if path in merged or path in deleted:
            continue
        if is_table(path):
            yield from export.chunks(path)
        else:
            for block in records.blocks(path):
                yield partial(works.batch_of, block, reading.skip_broken)
    for path in merged:
        for raw in open_table(path, ("id", "merge_into_id")).pieces():
            yield Batch(
                merges=raw.select(full_id(pl.col("id")), into=full_id(pl.col("merge_into_id")))
            )
    for path in deleted:
        for raw in open_table(path, ("work_id",)).pieces():
            yield Batch(deleted=raw.select(id=full_id(pl.col("work_id"))))


def _of_other_entities(file: Path, named: Sequence[Path]) -> bool:
    return any(
        _OTHER_ENTITIES & set(file.relative_to(root).parts[:-1])
        for root in named
        if file.is_relative_to(root)
    )
