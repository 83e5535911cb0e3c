"""Citing sentences with their polarity, and the measures that Liu defines on them.

The paper is "Citation Sentiment Changes Analysis".
"""

from dataclasses import dataclass

import polars as pl

from citebench.data.corpus.fingerprint import fingerprint, telling_columns

SCHEMAS = {
    "sentences": pl.Schema(
        {"cited": pl.String(), "citing": pl.String(), "year": pl.Int32(), "polarity": pl.Int8()}
    )
}
# What every fingerprint covers. A new column goes into the schema above, and never here.
_ORIGINAL_COLUMNS = ("cited", "citing", "year", "polarity")


@dataclass(frozen=True, eq=False, repr=False)
class Sentiments:
    """What citing papers say of cited ones.

    Attributes
    ----------
    sentences
        `cited`, `citing`, `year` and `polarity` (1, 0 or -1). A cited paper's rows are in the order
        of time.
    regimes
        Of simulated data: the `id` of each cited paper and the `regime` planted in it.
    simulated
        Whether the data is made up, which every output then says.
    """

    sentences: pl.DataFrame
    regimes: pl.DataFrame | None = None
    simulated: bool = False

    def __len__(self) -> int:
        return self.sentences["cited"].n_unique()

    def __repr__(self) -> str:
        return f"<Sentiments: {self.sentences.height:,} sentences on {len(self):,} papers>"

    def internal_sequences(self) -> pl.DataFrame:
        """A row for each `cited` and `citing` paper with a polar sentence.

        It has the `year`, the `flow` of polarities, their sum as `count`, and the `ratio` of
        positive ones.
        """
        polar = pl.col("polarity").filter(pl.col("polarity") != 0)
        pairs = self.sentences.group_by("cited", "citing", maintain_order=True)
        flows = pairs.agg(
            pl.col("year").first(), flow=polar, count=polar.sum(), ratio=(polar > 0).mean()
        )
        return flows.drop_nulls("ratio")

    def global_sequences(self) -> pl.DataFrame:
        """A row for each cited paper, by `id`.

        It has the `sequence` of its citers' ratios, its `length`, and the measures `g1`, `g2` and
        `g3`.
        """
        count = pl.col("count")
        # The paper leaves g3 open where every citer is torn; an even share is the neutral value.
        share = ((count > 0).sum() / (count != 0).sum()).fill_nan(0.5)
        papers = self.internal_sequences().group_by(id="cited", maintain_order=True)
        measures = papers.agg(
            sequence="ratio", length=pl.len(), g1=count.sum(), g2=count.sign().sum(), g3=share
        )
        return measures.cast({"length": pl.Int64, "g1": pl.Int64, "g2": pl.Int64}).sort("id")

    def fingerprint(self) -> str:
        """A hash of the content, whatever files it came from."""
        sentences = self.sentences.sort("cited", maintain_order=True)
        return fingerprint([telling_columns(sentences, _ORIGINAL_COLUMNS)])
