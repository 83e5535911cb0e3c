"""Author names typed as free text."""

import re
import unicodedata

_BRACKETED = re.compile(r"\([^()]*(?:\)|$)")
_BETWEEN_NAMES = re.compile(r",|;|\band\b|(?<!\\)&")
_TEX_ACCENT = re.compile(r"\\[cvuHk](?:\s+|(?=\{))|\\[^A-Za-z]|[\\{}\"'`^]")
_NOT_A_NAME = {"jr", "sr", "ii", "iii", "et", "al"}


def author_keys(byline: str) -> list[str]:
    """Each author of a `byline` as initial and surname, so "Edward Witten" and "E.Witten" meet."""
    removed = 1
    while removed:  # affiliations stand in brackets, which may nest
        byline, removed = _BRACKETED.subn(" ", byline)
    keys = []
    for name in _BETWEEN_NAMES.split(byline):
        decomposed = unicodedata.normalize("NFKD", _TEX_ACCENT.sub("", name))
        plain = decomposed.encode("ascii", "ignore").decode().lower()
        words = [word for word in re.findall(r"[a-z][a-z-]*", plain) if word not in _NOT_A_NAME]
        if words:
            keys.append(f"{words[0][0]} {words[-1]}" if len(words) > 1 else words[0])
    return keys
