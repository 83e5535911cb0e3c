"""A venue ranking that the user supplies, such as CCF's or CORE's."""

from pathlib import Path

from rapidfuzz import fuzz, process, utils

from citebench._support.files import user_path
from citebench.errors import CitebenchError
from citebench.kit.tables import read_table

WORST_MARK = 1
BEST_MARK = 5
_NAME_COLUMNS = ("venue", "name", "title", "full_name", "acronym", "abbreviation", "short_name")
_GRADES = ("A*", "A", "B", "C")
_LIKENESS = 90
# One letter is all that sets ICML apart from ICMI, so short names must match exactly.
_SHORTEST_FUZZY = 12


class VenueRanking:
    """The `marks` of venues, by their names in lower case and without punctuation."""

    def __init__(self, marks: dict[str, int]) -> None:
        self.marks = marks
        self._long_names = [name for name in marks if len(name) >= _SHORTEST_FUZZY]

    @classmethod
    def read(cls, path: str | Path) -> "VenueRanking":
        """The table at `path`, with a column `rank` and one or more of names.

        The best grade of its scale gets mark 5, each lower one less, and anything else 1.
        """
        path = user_path(path)
        table = read_table(path, ("rank",))
        columns = [name for name in _NAME_COLUMNS if name in table.columns]
        if not columns:
            headings = ", ".join(_NAME_COLUMNS)
            raise CitebenchError(
                f"{path} needs a column of venue names, headed one of: {headings}."
            )
        grades = [
            str(grade).upper().replace(" ", "").removeprefix("CCF").lstrip("-")
            for grade in table["rank"]
        ]
        if not set(grades) & set(_GRADES):
            raise CitebenchError(f"{path} has none of the ranks {', '.join(_GRADES)}.")
        scale = _GRADES if "A*" in grades else _GRADES[1:]
        by_grade = {grade: BEST_MARK - place for place, grade in enumerate(scale)}
        marks: dict[str, int] = {}
        for column in columns:
            for name, grade in zip(table[column], grades, strict=True):
                if key := _plain(name or ""):
                    marks[key] = max(marks.get(key, WORST_MARK), by_grade.get(grade, WORST_MARK))
        return cls(marks)

    def mark(self, venue: str) -> int | None:
        """The mark of a `venue`, or else of a very like name; None if the ranking has neither."""
        name = _plain(venue)
        if name in self.marks:
            return self.marks[name]
        matches = process.extract(
            name, self._long_names, scorer=fuzz.token_sort_ratio, score_cutoff=_LIKENESS
        )
        same_series = (match for match, _, _ in matches if _series(match) == _series(name))
        return self.marks.get(next(same_series, ""))


def _series(name: str) -> set[str]:
    """The letters that tell Physical Review A from Physical Review D."""
    return {word for word in name.split() if len(word) == 1}


def _plain(name: str) -> str:
    return " ".join(utils.default_process(name).split())
