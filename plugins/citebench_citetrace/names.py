"""A method is cited once, and from then on called by its name."""

import polars as pl

from citebench import Documents
from citebench.kit.references import KEY, by_reference
from citebench_citetrace.mentions import NEARBY

_PLACES = ("body", "abstract", "heading", "title", "figure")
# As in "LINE: Large-scale information network embedding".
_NAME_IN_TITLE = r"^\W*([\w+-]{3,20}):"
_SURNAME = r"(\w{4,})$"
# A word with a capital or digit inside, or a capitalised word within a sentence.
_NAME_BEFORE_MARKER = r"\b([A-Za-z][\w+-]*[A-Z0-9][\w+-]*|[a-z,] [A-Z][a-z]{2,})\)? ?[\[(]?$"
_END_OF_WORD_BEFORE = r"^[a-z,] "
_WORD_WITH_CAPITAL = r"[\w+-]*[A-Z][\w+-]+"
# An author's name is counted apart from the names of the method, and this weight marks it.
_AUTHOR_WEIGHT = 0.0


def names(documents: Documents, mentions: pl.DataFrame) -> pl.DataFrame:
    """For each reference, how often the parts of the `documents` use its name or its author's.

    Its name is that in its title, or the one before its `mentions`.
    """
    candidates = _candidates(documents, mentions)
    uses = _capitalised_words(documents).join(candidates, on=["id", "name"], how="semi")
    counts = uses.group_by("id", "name").agg(
        **{place: (pl.col("kind") == place).sum() for place in _PLACES}
    )
    weight = pl.col("weight")
    counted = candidates.join(counts, on=["id", "name"])
    most_used = counted.group_by(KEY).agg(
        **{f"name_in_{place}": (pl.col(place) * weight).max() for place in _PLACES},
        author_named=(pl.col("body") * (weight == _AUTHOR_WEIGHT)).max(),
    )
    return by_reference(documents, most_used).fill_null(0)


def _candidates(documents: Documents, mentions: pl.DataFrame) -> pl.DataFrame:
    """Each `name` that a reference may have, with a `weight` for how surely it is its own."""
    in_title = pl.col("title").str.extract(_NAME_IN_TITLE)
    surname = pl.col("authors").list.first().str.extract(_SURNAME)
    before = pl.col("text").str.slice(0, "start").str.tail(NEARBY)
    before_marker = before.str.extract(_NAME_BEFORE_MARKER).str.replace(_END_OF_WORD_BEFORE, "")
    sources = [
        documents.references.select(*KEY, name=in_title, weight=pl.lit(1.0)),
        documents.references.select(*KEY, name=surname, weight=pl.lit(_AUTHOR_WEIGHT)),
        mentions.select(*KEY, name=before_marker, weight=1 / pl.col("company").sqrt()),
    ]
    found = pl.concat(sources).drop_nulls()
    distinct = found.group_by(*KEY, name=_normalised(pl.col("name"))).agg(pl.col("weight").max())
    return distinct.with_columns(pl.col("weight") / pl.len().over("id", "name"))


def _capitalised_words(documents: Documents) -> pl.DataFrame:
    texts = [
        documents.sentences.select("id", "kind", "text"),
        documents.papers.select("id", kind=pl.lit("title"), text="title"),
        documents.sections.select("id", kind=pl.lit("heading"), text="heading"),
    ]
    words = pl.col("text").str.extract_all(_WORD_WITH_CAPITAL).list.eval(_normalised(pl.element()))
    return pl.concat(texts).select("id", "kind", name=words).explode("name")


def _normalised(name: pl.Expr) -> pl.Expr:
    return name.str.to_lowercase().str.strip_suffix("s")
