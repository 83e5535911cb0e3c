"""What a table holds, and which of its columns are ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from citebench.data.formats.sheets import dialects
from citebench.errors import CitebenchError

ROLES = ("papers", "citations", "counts")
_LONG_COUNTS = ("id", "year", "count")
_COLUMNS_NAMED = 40


@dataclass(frozen=True)
class Layout:
    """The meaning of a table's columns.

    Attributes
    ----------
    columns
        All of their names.
    ours
        The table's name for each of our columns that it has.
    years
        The year of each column that holds one year's counts.
    """

    columns: Sequence[str]
    ours: Mapping[str, str]
    years: Mapping[str, int]

    @classmethod
    def of(cls, columns: Sequence[str], mapped: Mapping[str, str]) -> "Layout":
        """The layout of these `columns`. What the user `mapped` wins over the usual names."""
        free = [name for name in columns if name not in mapped.values()]
        ours = {}
        for our_name, aliases in dialects.ALIASES.items():
            if found := [alias for alias in aliases if alias in free]:
                ours[our_name] = found[0]
        years = {name: year for name in free if (year := dialects.year_counted_in(name))}
        for our_name, name in mapped.items():
            if name in columns:
                ours[our_name] = name
                if dialects.YEAR.fullmatch(our_name):
                    years[name] = int(our_name)
        is_export = ours.get("id") != "id"
        if is_export and "year" not in mapped and dialects.YEAR_OF_AN_EXPORT in free:
            ours["year"] = dialects.YEAR_OF_AN_EXPORT
        return cls(columns, ours, years)

    def likely_role(self) -> str:
        """What a table with these columns holds, out of `ROLES`."""
        has_year = "year" in self.ours
        if not has_year and {"citing", "cited"} & self.ours.keys():
            return "citations"
        if len(self.columns) == len(_LONG_COUNTS) and self.ours.keys() >= set(_LONG_COUNTS):
            return "counts"
        if self.years and not has_year and len(self.columns) == len(self.years) + 1:
            return "counts"
        return "papers"

    def needed(self, role: str) -> tuple[str, ...]:
        """The columns that a table of this `role` cannot do without."""
        if role == "citations":
            return ("citing", "cited")
        if role == "counts":
            return ("id",) if self.years else _LONG_COUNTS
        # A title can stand in for an id.
        return ("year",) if "title" in self.ours else ("id", "year")

    def require(self, needed: Sequence[str], source: str) -> None:
        """Raise if the table from `source` lacks a `needed` column, or counts a year twice."""
        for name in needed:
            if name not in self.ours:
                raise CitebenchError(
                    f"{source} has no column {name!r}. "
                    f"Its columns: {', '.join(self.columns[:_COLUMNS_NAMED])}. "
                    f"If it goes by another name, give that with --column {name}=NAME."
                )
        if len(set(self.years.values())) < len(self.years):
            raise CitebenchError(f"{source} has two columns of counts for one year.")

    def unused(self) -> list[str]:
        """The named columns of a table of papers that no model sees."""
        used = {
            name for ours, name in self.ours.items() if ours not in {"count", "citing", "cited"}
        }
        return [
            name
            for name in self.columns
            if name not in used and name not in self.years and not re.fullmatch(r"column_\d+", name)
        ]
