"""Names, titles and DOIs, without what differs between a record and a reference to it."""

import polars as pl

DOI = r"10\.\d{4,9}/\S+"
# What may follow a DOI in a sentence or a list.
_AFTER_A_DOI = ".,;])"
_MARKUP = r"</?(?:sub|sup|inf|i|b)>"
# Unicode does not take these apart into a letter and an accent.
_PLAIN_LETTERS = {
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
}


def unaccented(text: pl.Expr) -> pl.Expr:
    """The `text` in lower case, with plain letters for accented ones, and without markup."""
    lower = text.str.to_lowercase().str.replace_all(_MARKUP, "")
    # Normalising is slow, and most text is ASCII.
    accented = pl.when(lower.str.len_bytes() > lower.str.len_chars()).then(lower)
    plain = accented.str.normalize("NFKD").str.replace_all(r"\p{M}", "")
    for letter, replacement in _PLAIN_LETTERS.items():
        plain = plain.str.replace_all(letter, replacement, literal=True)
    return pl.coalesce(plain, lower)


def folded(text: pl.Expr) -> pl.Expr:
    """Only the unaccented letters and digits of a `text`, or null if it has none."""
    return unaccented(text).str.replace_all(r"[^\p{L}\p{N}]+", "").replace("", None)


def folded_number(text: pl.Expr) -> pl.Expr:
    """A volume, page or article number in a `text`, folded and without leading zeros."""
    return folded(text).str.strip_chars_start("0").replace("", None)


def folded_doi(doi: pl.Expr) -> pl.Expr:
    """A `doi` in lower case, without the punctuation that followed it."""
    return doi.str.to_lowercase().str.strip_chars_end(_AFTER_A_DOI)
