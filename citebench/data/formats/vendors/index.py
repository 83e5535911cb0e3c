"""Finds the paper that some values name, at a cost that hardly grows with the corpus."""

from collections.abc import Sequence

import numpy as np
import polars as pl


class Index:
    """The `paper` of each of the `records`, by the values in these `columns`.

    A record that lacks one of the values is left out. A join would hash all records again for each
    block of references, so their hashes are sorted once.
    """

    def __init__(self, records: pl.DataFrame, columns: Sequence[str]) -> None:
        self._columns = list(columns)
        complete = records.drop_nulls(self._columns)
        pairs = pl.DataFrame({"hash": self._hashes(complete), "paper": complete["paper"]}).unique()
        is_alone = pl.col("hash").is_unique()
        entries = pairs.with_columns(paper=pl.when(is_alone).then("paper")).unique("hash")
        self._entries = entries.sort("hash")

    def holding(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows of a `table` whose values some record has, with that record's `paper`.

        Where several papers have the values, it is null.
        """
        table = table.drop_nulls(self._columns)
        known = self._entries["hash"].to_numpy()
        if not len(known):
            return table.clear().with_columns(self._entries["paper"])
        hashes = self._hashes(table).to_numpy()
        places = np.searchsorted(known, hashes).clip(max=len(known) - 1)
        papers = self._entries["paper"].gather(places)
        return table.with_columns(papers).filter(known[places] == hashes)

    def naming_one(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows of a `table` whose values name exactly one `paper`, with it."""
        return self.holding(table).drop_nulls("paper")

    def _hashes(self, table: pl.DataFrame) -> pl.Series:
        return table.select(self._columns).hash_rows()
