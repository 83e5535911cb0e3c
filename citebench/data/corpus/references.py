"""References as people write them: several to a cell, and not always spelt as the papers' ids."""

import polars as pl

from citebench.data.corpus.columns import clean_ids, clean_list, spread_sample

# Brackets and quotes go with commas, since that is how programs print a list. So do the wide
# commas and semicolons of East Asian keyboards.
_COMMAS = r""",\[\]"'\u3001\uff0c\uff1b"""
_MARKS = (";", _COMMAS, "|", r"\s")
# Whatever its source, an id has a digit and no space.
_ANY_ID = r"^\S*\d\S*$"
_SAMPLE = 500
# What more of the ids than this hold is part of an id, and separates nothing.
_MOST_IDS_WITH_SEPARATOR = 0.05
# A mark is the column's habit if at least so many of its items have it. In fewer it may be damage.
_HABITUAL_SHARE, _HABITUAL_ITEMS = 0.2, 3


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
    """The `ids` without what programs add or lose: case, width, a prefix, zeros and decimals."""
    bare = (
        ids.str.normalize("NFKC").str.to_lowercase().str.replace(r"^(?:https?://.*/|[a-z]+: ?)", "")
    )
    return bare.str.replace(r"\.0+$", "").str.strip_chars_start("0")


def _forms(ids: pl.Series) -> pl.Series:
    """`9` for each number and `a` for each word, with the marks between. DOIs are alike."""
    text = clean_ids(ids).str.replace(r"^10\.\d{4,9}/\S+$", "/")
    return text.str.replace_all(r"\w*[^\W\d]\w*", "a").str.replace_all(r"\d+", "9")


def _separator(cells: pl.Series, ids: pl.Series) -> str | None:
    """The pattern of the marks that part `cells` into items like the `ids`; None if none does.

    Each kind of mark is judged on its own, so a space in a damaged id does not join the commas.
    """
    if ids.dtype.is_nested():
        return None
    ids = clean_ids(spread_sample(ids, _SAMPLE))
    filled = cells.drop_nulls()
    marked = filled.filter(filled.str.contains(f"[{''.join(_MARKS)}]"))
    items = spread_sample(marked, _SAMPLE)
    # The sample stands for this many more cells, which have no mark.
    unmarked = (len(filled) - len(marked)) * len(items) / max(1, len(marked))
    chosen = ""
    for marks in _MARKS:
        having = items.filter(items.str.contains(f"[{marks}]"))
        in_ids = ids.str.contains(f"[{marks}]").sum()
        if having.is_empty() or in_ids > _MOST_IDS_WITH_SEPARATOR * len(ids):
            continue
        is_habit = len(having) >= max(_HABITUAL_ITEMS, _HABITUAL_SHARE * (len(items) + unmarked))
        pieces = _split(having, marks)
        fits_better = _fit(pieces.explode().drop_nulls(), ids) > _fit(having, ids)
        if (is_habit and fits_better) or _are_lists_of_ids(pieces, ids):
            chosen += marks
            items = _split(items, marks).explode().drop_nulls()
    return f"[;{chosen}]" if chosen else None


def _split(items: pl.Series, marks: str) -> pl.Series:
    return clean_list(items.str.replace_all(f"[{marks}]", ";"))


def _fit(items: pl.Series, ids: pl.Series) -> int:
    """How many of the `items` look like the `ids`, less those that look like prose."""
    alike = look_like(items, ids)
    return int(alike.sum()) - int((~alike & ~items.str.contains(_ANY_ID)).sum())


def _are_lists_of_ids(pieces: pl.Series, ids: pl.Series) -> bool:
    """Whether at least half the lists of `pieces` have two whole ids, or nothing but ids.

    A damaged id falls into one piece of the right form at most, or into pieces that are too short.
    """
    rows = pieces.alias("piece").to_frame().with_row_index("cell").explode("piece").drop_nulls()
    piece = rows["piece"]
    is_whole = piece.str.len_chars() >= (ids.str.len_chars().min() or 0)
    if ids.str.contains(_ANY_ID).all():
        is_whole &= piece.str.contains(_ANY_ID)
    is_id = pl.col("is_id")
    cells = rows.with_columns(is_id=look_like(piece, ids) & is_whole).group_by("cell")
    lists = cells.agg((is_id.sum() > 1) | is_id.all())["is_id"]
    return 2 * lists.sum() >= len(pieces)
