"""Columns as people write them, turned into ids, text, lists and years."""

from datetime import date

import polars as pl

from citebench.errors import CitebenchError

FIRST_YEAR = 1000
# Journals date their issues ahead, but a year beyond that is a typing error.
YEARS_AHEAD = 2

# Where a date holds its year: 2019, 2019.0, 2019-03-01, 1/3/2019, March 2019, 20190301, ...
_YEAR_PATTERNS = (
    r"^(\d{4})(?:[.,]0+)?$",
    r"^(\d{4})(?:[-/]\d{1,2}(?:\D|$)|\.\d{1,2}\.\d|[-/. ]+\p{L}{3})",
    r"^(?:(?:\p{L}{3,}|\d{1,2}(?:st|nd|rd|th)?)[-/., ]+){1,3}(\d{4})(?:[ T,].*)?$",
    r"^(\d{4})(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])$",
)
_DOI = r"(?i)^(?:doi: ?|(?:https?://)?(?:dx\.)?doi\.org/)?(10\.\d{4,9}/.*)$"
# What R, pandas, SQL and spreadsheets write for a missing value.
_MISSING = ["", "NA", "N/A", "#N/A", "NaN", "nan", "NULL"]
_MAY_NOT_BE_NORMAL = r"[^\x00-\u02ff\u03b1-\u03c9\u2010-\u2027]"
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*" """.strip()


def clean_ids(ids: pl.Series) -> pl.Series:
    """Ids as text. A DOI loses its prefix and its case, neither of which has meaning."""
    if ids.dtype.is_float() and (ids.fill_nan(None).drop_nulls() % 1 == 0).all():
        ids = ids.fill_nan(None).cast(pl.Int64, strict=False)
    text = _cast(ids, pl.String()).str.strip_chars()
    if text.str.contains("10.", literal=True).any():
        text = text.str.extract(_DOI).str.to_lowercase().fill_null(text)
    return text.replace("", None)


def clean_text(column: pl.Series) -> pl.Series:
    """Text in one Unicode form, or null."""
    return _cast(column, pl.String()).to_frame().select(_tidy(pl.first())).to_series()


def clean_list(column: pl.Series) -> pl.Series:
    """Distinct items, from lists, from text joined by `;`, or from lists as pandas and JSON print them."""
    if column.dtype.is_nested():
        items = _cast(column, pl.List(pl.String))
    else:
        text = _cast(column, pl.String())
        printed = text.str.contains(rf"^\s*\[(?:\s*(?:{_QUOTED}),?)*\s*\]\s*$").fill_null(False)
        quoted = text.zip_with(printed, text.clear(len(text))).str.extract_all(_QUOTED)
        items = quoted.list.eval(pl.element().str.slice(1).str.head(-1)).zip_with(
            printed, text.str.split(";")
        )
    return (
        items.fill_null([])
        .list.eval(_tidy(pl.element()))
        .list.drop_nulls()
        .list.unique(maintain_order=True)
    )


def read_years(column: pl.Series) -> pl.Series:
    """The year of each number or date; null for anything else, and for a year that cannot be."""
    text = clean_text(column)
    spellings = text.drop_nulls().unique()
    parsed = (
        spellings.to_frame()
        .select(pl.coalesce(pl.first().str.extract(p) for p in _YEAR_PATTERNS))
        .to_series()
    )
    years = text.replace_strict(
        spellings, parsed.cast(pl.Int32, strict=False), default=None, return_dtype=pl.Int32
    )
    return years.set(
        ~years.is_between(FIRST_YEAR, date.today().year + YEARS_AHEAD).fill_null(False), None
    )


def clean_years(column: pl.Series, ids: pl.Series, *, optional: bool) -> pl.Series:
    """The same, but anything else is an error that names its paper."""
    text, years, last = clean_text(column), read_years(column), date.today().year + YEARS_AHEAD
    wrong = years.is_null()
    if optional:
        wrong &= text.is_not_null()
    if wrong.any():
        row = wrong.arg_true()[0]
        others = f" {wrong.sum() - 1:,} more papers have the same fault." if wrong.sum() > 1 else ""
        raise CitebenchError(
            f"The {column.name} of paper {ids[row]!r} is {repr(text[row]) if text[row] else 'missing'}, but must be "
            f"a four-digit year from {FIRST_YEAR} to {last}, or a date with one.{others}"
        )
    return years


def _tidy(text: pl.Expr) -> pl.Expr:
    stripped = text.str.strip_chars()
    # Normalising is slow, and most text has no character that it could change.
    normal = pl.when(stripped.str.contains(_MAY_NOT_BE_NORMAL)).then(stripped).str.normalize("NFC")
    return pl.when((stripped.str.len_bytes() > 4) | ~stripped.str.head(4).is_in(_MISSING)).then(
        pl.coalesce(normal, stripped)
    )


def _cast(column: pl.Series, text_type: pl.DataType) -> pl.Series:
    fault = CitebenchError(
        f"Column {column.name!r} holds {column.dtype}, which cannot be read as text."
    )
    # polars would print a record as text, and any lifetime total in it would enter the corpus.
    item = (
        column.dtype.inner
        if isinstance(column.dtype, pl.List | pl.Array) and text_type.is_nested()
        else column.dtype
    )
    if item.is_nested():
        raise fault
    try:
        return column.cast(text_type)
    except pl.exceptions.PolarsError as error:
        raise fault from error
