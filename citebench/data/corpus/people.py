"""Lists of people, however their names are joined.

Semicolons and bars always part names. A comma or "and" can also stand inside one, as in "Quill, A."
or an institute's name, so the column as a whole decides what they mean.
"""

import re
from collections.abc import Sequence

import polars as pl

from citebench.data.corpus.columns import clean_list, clean_text, is_printed_list, spread_sample

_HARD_SPACE = r"[\u00a0\u2007\u202f]"
_SURE_SEPARATOR = r"[;|]\s*\S"
_POSSIBLE_SEPARATOR = r"(?i),|\s(?:and|&)\s"
_BETWEEN_GROUPS = re.compile(r"[;|]|\s(?:and|AND|And|&)\s")
_INITIALS = re.compile(r"(?:[^\W\d_]\.[\s-]*)+[^\W\d_]?|[A-Z](?:[\s-]?[A-Z]){0,2}")
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV|Inc|Ltd|Ph\.?D)\.?")
_ONE_WORD = re.compile(r"[^\s\d.]+")
_OTHERS = re.compile(r"(?:,?\s+et al\.?|\s+and others)$")
_SAMPLE = 2000
# A few cells with a comma or an "and" are names of organisations.
_LEAST_SHARE_OF_TEAMS = 0.05
_LEAST_SHARE_IN_PAIRS = 0.8


def clean_people(column: pl.Series, typical: pl.Series | None = None) -> pl.Series:
    """The distinct names in each cell of a `column`, as a list.

    The `typical` cells show how names are joined. By default those are the column's own.
    """
    if column.dtype.is_nested():
        people = clean_list(column)
        if not people.explode().str.contains(_HARD_SPACE).any():
            return people
        return clean_list(people.list.eval(pl.element().str.replace_all(_HARD_SPACE, " ")))
    text = with_plain_spaces(column)
    sample = spread_sample(text if typical is None else with_plain_spaces(typical), _SAMPLE)
    joined = _rejoined(text, sample).str.replace_all("|", ";", literal=True)
    return clean_list(text.zip_with(is_printed_list(text), joined))


def with_plain_spaces(column: pl.Series) -> pl.Series:
    """A `column` as clean text, in which no space is a non-breaking one."""
    return clean_text(column).str.replace_all(_HARD_SPACE, " ")


def _rejoined(text: pl.Series, sample: pl.Series) -> pl.Series:
    """The `text` with semicolons between names, if the `sample` joins them by commas or "and"."""
    sure = sample.str.contains(_SURE_SEPARATOR) | is_printed_list(sample)
    doubtful = sample.filter(~sure & sample.str.contains(_POSSIBLE_SEPARATOR)).to_list()
    if len(doubtful) <= sure.sum():
        return text
    in_pairs = _has_surnames_first(doubtful) or _ends_in_pairs(sample.to_list())
    surname_first = in_pairs and not _has_surnames_only(sample.to_list())
    teams = sum(len(_names(cell, surname_first)) > 1 for cell in doubtful)
    if teams <= max(sure.sum(), _LEAST_SHARE_OF_TEAMS * len(sample)):
        return text
    cells = text.drop_nulls().unique()
    return text.replace(cells, [";".join(_names(cell, surname_first)) for cell in cells])


def _groups(cell: str) -> list[list[str]]:
    """What stands between the commas, for each stretch between other separators."""
    stretches = _BETWEEN_GROUPS.split(_OTHERS.sub("", cell))
    return [[piece.strip() for piece in each.split(",") if piece.strip()] for each in stretches]


def _has_surnames_first(cells: Sequence[str]) -> bool:
    """Whether names are written as "Quill, Ada", so that every other comma is part of one."""
    groups = [pieces for cell in cells for pieces in _groups(cell) if len(pieces) > 1]
    lone_words = sum(any(map(_ONE_WORD.fullmatch, pieces[:2])) for pieces in groups)
    in_pairs = sum(len(pieces) % 2 == 0 for pieces in groups)
    return 2 * lone_words > len(groups) and in_pairs >= _LEAST_SHARE_IN_PAIRS * len(groups)


def _has_surnames_only(cells: Sequence[str]) -> bool:
    """Whether "Quill, Marsh" is two people. It looks like "Quill, Ada", so other cells must tell.

    They do if most second words also stand first or alone, or if most teams end in "and Vale".
    """
    teams = [[pieces for pieces in _groups(cell) if pieces] for cell in cells]
    groups = [pieces for team in teams for pieces in team]
    firsts = {pieces[0] for pieces in groups}
    seconds = {pieces[1] for pieces in groups if len(pieces) > 1}
    endings = [team[-1] for team in teams if len(team) > 1]
    lone = sum(len(pieces) == 1 and bool(_ONE_WORD.fullmatch(pieces[0])) for pieces in endings)
    return 2 * len(seconds & firsts) > len(seconds) or 2 * lone > len(endings)


def _ends_in_pairs(cells: Sequence[str]) -> bool:
    """After the last semicolon or "and" stands one name, so a comma there is part of it."""
    endings = [groups[-1] for groups in map(_groups, filter(None, cells)) if len(groups) > 1]
    in_pairs = sum(len(pieces) == 2 for pieces in endings)
    return in_pairs > _LEAST_SHARE_IN_PAIRS * len(endings)


def _names(cell: str, surname_first: bool) -> list[str]:
    names: list[str] = []
    for pieces in _groups(cell):
        lacks_given_name = False
        for place, piece in enumerate(pieces):
            following = pieces[place + 1] if place + 1 < len(pieces) else ""
            is_given_name = lacks_given_name and not _INITIALS.fullmatch(following)
            if place and _SUFFIX.fullmatch(piece):
                names[-1] += f", {piece}"
            elif place and (is_given_name or _INITIALS.fullmatch(piece)):
                names[-1] += f", {piece}"
                lacks_given_name = False
            else:
                names.append(piece)
                lacks_given_name = surname_first
    return names
