"""Finds the titles of records inside references, which do not mark where a title begins or ends."""

import polars as pl

from citebench.data.formats.vendors.index import Index
from citebench.data.formats.vendors.spelling import folded, unaccented

# In letters and digits. Many papers of a year share a shorter title.
SHORTEST_TITLE = 25
# A reference is cut into parts at these marks, and a title is a run of whole parts.
_BETWEEN_PARTS = r"[,;(\[]|[.?!] "
# No name is this long, so such a part is a title.
_LONGER_THAN_A_NAME = 20
# The rest of a reference is not searched, which bounds the runs that one can have.
_SEARCHED_CHARACTERS = 2000
# Scopus writes "English title [Original title]", and a reference may have either.
_TRANSLATED = r"^(?<english>[^\[]+)\[(?<original>.+)\]$"


class Titles:
    """The titles of the `records`, which have `paper`, `title`, `year` and a folded `surname`."""

    def __init__(self, records: pl.DataFrame) -> None:
        title = pl.col("title")
        languages = title.str.extract_groups(_TRANSLATED).struct.unnest()
        spellings = records.select("paper", "year", "surname", pl.concat_list(title, languages))
        titles = spellings.explode("title").with_columns(folded(title))
        # Where others have authors, a record without one is often a whole volume. Its title stands
        # in the references to its papers.
        has_author = pl.col("surname").is_not_null()
        titles = titles.filter(has_author | ~has_author.any())
        titles = titles.filter(title.str.len_chars() >= SHORTEST_TITLE)
        openings = titles.with_columns(title.str.head(SHORTEST_TITLE))
        self._openings = Index(openings, ["title", "year"])
        self._titles = Index(titles, ["title", "year"])
        self._signed_titles = Index(titles, ["title", "year", "surname"])

    def find(self, references: pl.DataFrame, authors: pl.DataFrame) -> pl.DataFrame:
        """`reference` and `paper`, for the `references` that hold a paper's title and year.

        `authors` has each `surname` that a reference may begin with. If none is the paper's, its
        title must be the first in the reference: a later one is that of the book around a chapter.
        """
        runs = self._titles.holding(self._runs(references.filter("is_scopus")))
        signed = self._signed_titles.naming_one(runs.join(authors, on="reference"))
        leading = runs.filter("is_first").drop_nulls("paper")
        found = [each.sort("length", descending=True) for each in (signed, leading)]
        return pl.concat(each.select("reference", "paper") for each in found)

    def _runs(self, references: pl.DataFrame) -> pl.DataFrame:
        """Each run of parts that opens as a title of its `year` does, as `title`."""
        text = unaccented(pl.col("text").str.head(_SEARCHED_CHARACTERS))
        marked = text.str.replace_all(_BETWEEN_PARTS, ",").str.replace_all(r"[^\p{L}\p{N},]+", "")
        parts = (
            references.select("reference", "year", text=marked)
            .with_columns(
                text=pl.col("text").str.replace_all(",", "", literal=True),
                size=pl.col("text").str.split(",").list.eval(pl.element().str.len_chars()),
            )
            .explode("size")
            .filter(pl.col("size") > 0)
        )
        size = pl.col("size")
        is_title = size >= _LONGER_THAN_A_NAME
        parts = parts.with_columns(
            end=size.cum_sum().over("reference"),
            is_first=is_title.cum_sum().over("reference") == is_title.cast(pl.UInt32),
        ).with_columns(start=pl.col("end") - size)
        opening = pl.col("text").str.slice("start", SHORTEST_TITLE)
        starts = self._openings.holding(parts.drop("end").with_columns(title=opening))
        runs = starts.join(parts.select("reference", "end"), on="reference")
        runs = runs.filter(pl.col("end") >= pl.col("start") + SHORTEST_TITLE)
        runs = runs.with_columns(length=pl.col("end") - pl.col("start"))
        title = pl.col("text").str.slice("start", "length")
        return runs.select("reference", "year", "is_first", "length", title=title)
