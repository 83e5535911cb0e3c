"""A venue ranking that the user supplies, such as CCF's or CORE's."""

from pathlib import Path

from rapidfuzz import fuzz, process, utils

from citebench import CitebenchError
from citebench.kit.tables import read_table

_NAME_COLUMNS = ("venue", "name", "title", "full_name", "acronym", "abbreviation", "short_name")
_GRADES = ("A*", "A", "B", "C")
_LIKENESS = 90
# One letter is all that sets ICML apart from ICMI, so short names must match exactly.
_SHORTEST_FUZZY = 12


class VenueRanking:
    """Marks from 5, for the best grade of the file's scale, downwards. A venue outside the grades gets 1."""

    def __init__(self, marks: dict[str, float]) -> None:
        self.marks = marks
        self._long_names = [name for name in marks if len(name) >= _SHORTEST_FUZZY]

    @classmethod
    def read(cls, path: Path) -> "VenueRanking":
        table = read_table(path, ("rank",))
        columns = [name for name in _NAME_COLUMNS if name in table.columns]
        if not columns:
            raise CitebenchError(
                f"{path} needs a column of venue names, headed one of: {', '.join(_NAME_COLUMNS)}."
            )
        grades = [
            str(grade).upper().replace(" ", "").removeprefix("CCF").lstrip("-")
            for grade in table["rank"]
        ]
        if not set(grades) & set(_GRADES):
            raise CitebenchError(f"{path} has none of the ranks {', '.join(_GRADES)}.")
        scale = _GRADES if "A*" in grades else _GRADES[1:]
        marks: dict[str, float] = {}
        for column in columns:
            for name, grade in zip(table[column], grades, strict=True):
                if key := _plain(name or ""):
                    marks[key] = max(
                        marks.get(key, 1), 5 - scale.index(grade) if grade in scale else 1
                    )
        return cls(marks)

    def mark(self, venue: str) -> float | None:
        """The mark of the same name or else of a very like one; None if the ranking lacks the venue."""
        name = _plain(venue)
        if name in self.marks:
            return self.marks[name]
        matches = process.extract(
            name, self._long_names, scorer=fuzz.token_sort_ratio, score_cutoff=_LIKENESS
        )
        return next(
            (self.marks[match] for match, _, _ in matches if _series(match) == _series(name)), None
        )


def _series(name: str) -> set[str]:
    """The letters that tell Physical Review A from Physical Review D."""
    return {word for word in name.split() if len(word) == 1}


def _plain(name: str) -> str:
    return " ".join(utils.default_process(name).split())
