from pathlib import Path

import polars as pl
import pytest

from citebench.data.formats import vendors
from citebench.data.formats.batch import Reading


@pytest.fixture
def read():
    """Gives the papers and extras that the reader makes of some texts, each in a file.

    Their references are resolved only if they are to be `linked`, which takes longer.
    """

    def papers_of(*texts, linked=False, **options):
        paths = [Path(f"export{number}.txt") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        batches = vendors.chunks(paths, Reading(papers_only=not linked, **options))
        filled = [batch for batch in batches if batch.papers is not None]
        return pl.concat([each.papers.hstack(each.extras) for each in filled], how="diagonal")

    return papers_of
