"""References as people write them: several to a cell, and not always spelt as the papers' ids."""

import polars as pl

from citebench.data.corpus.columns import clean_ids, clean_list, spread_sample

# Brackets and quotes go with commas, since that is how programs print a list. So do the wide
# commas and semicolons of East Asian keyboards.
_COMMAS = r""",\[\]"'\u3001\uff0c\uff1b"""
_SEPARATORS = (";", f"[;{_COMMAS}]", r"[;|]", r"[;\s]", rf"[;|\s{_COMMAS}]")
# Whatever its source, an id has a digit and no space.
_ANY_ID = r"^\S*\d\S*$"
_SAMPLE = 500
# What more of the ids than this hold is part of an id, and separates nothing.
_MOST_IDS_WITH_SEPARATOR = 0.05


def references_of(papers: pl.DataFrame) -> pl.DataFrame:
    """`citing`, `cited` and any `updated`, from the lists of `references` of the `papers`."""
    pairs = papers.select(pl.col("^updated$"), citing="id", cited="references").explode("cited")
    return pairs.filter(pl.col("cited").str.strip_chars() != "")


def clean_references(column: pl.Series, ids: pl.Series) -> pl.Series:
    """The references in each cell of a `column`, as a list.

    Commas, bars and spaces part them where that leaves items that look like the papers' `ids`.
    """
    items = clean_list(column)
    separator = None if column.dtype.is_nested() else _separator(items.explode(), ids)
    if separator is None:
        return items
    return clean_list(items.list.join(";").str.replace_all(separator, ";"))


def one_pair_a_row(citations: pl.DataFrame) -> pl.DataFrame:
    """A table of `citations` in which either end may list several papers, with one pair a row."""
    for end, other in (("cited", "citing"), ("citing", "cited")):
        column = citations[end]
        if isinstance(column.dtype, pl.List):
            citations = citations.explode(end)
        elif column.dtype == pl.String and _separator(column, citations[other]):
            listed = clean_references(column, citations[other])
            citations = citations.with_columns(listed).explode(end)
    return citations


def look_like(references: pl.Series, ids: pl.Series) -> pl.Series:
    """Whether each of the `references` has the form of one of the `ids`."""
    return _forms(references).is_in(_forms(spread_sample(ids, _SAMPLE)).implode())


def loosely(ids: pl.Series) -> pl.Series:
    """The `ids` without what programs add or lose: case, a prefix, leading zeros and decimals."""
    bare = ids.str.to_lowercase().str.replace(r"^(?:https?://.*/|[a-z]+: ?)", "")
    return bare.str.replace(r"\.0+$", "").str.strip_chars_start("0")


def _forms(ids: pl.Series) -> pl.Series:
    """`9` for each number and `a` for each word, with the marks between. DOIs are alike."""
    text = clean_ids(ids).str.replace(r"^10\.\d{4,9}/\S+$", "/")
    return text.str.replace_all(r"\w*[^\W\d]\w*", "a").str.replace_all(r"\d+", "9")


def _separator(cells: pl.Series, ids: pl.Series) -> str | None:
    """The pattern that parts `cells` into the most items like the `ids`, and the least prose."""
    sample = spread_sample(cells.filter(cells.str.contains(_SEPARATORS[-1])), _SAMPLE)
    if sample.is_empty() or ids.dtype.is_nested():
        return None
    ids = clean_ids(spread_sample(ids, _SAMPLE))

    def fit(separator: str | None) -> int:
        items = sample
        if separator:
            items = clean_list(sample.str.replace_all(separator, ";")).explode().drop_nulls()
        alike = look_like(items, ids)
        return int(alike.sum()) - int((~alike & ~items.str.contains(_ANY_ID)).sum())

    most = _MOST_IDS_WITH_SEPARATOR * len(ids)
    possible = [each for each in _SEPARATORS if ids.str.contains(each).sum() <= most]
    return max([None, *possible], key=fit)
