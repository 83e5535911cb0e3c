"""What a table holds, and which of its columns are ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from citebench.data.formats.sheets import dialects
from citebench.data.formats.sheets.exports import Export
from citebench.data.formats.table import TableSource, matched_columns, require, snake_case
from citebench.errors import CitebenchError

ROLES = ("papers", "citations", "counts")
_LONG_COUNTS = ("id", "year", "count")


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
    export
        How it differs from a plain table, if it is the export of a database that we know.
    """

    columns: Sequence[str]
    ours: Mapping[str, str]
    years: Mapping[str, int]
    export: Export | None = None

    @classmethod
    def of(
        cls, columns: Sequence[str], mapped: Mapping[str, str], export: Export | None = None
    ) -> "Layout":
        """The layout of these `columns`.

        What the user `mapped` wins over the names in an `export`, and those over the usual ones.
        """
        usual: dict[str, Sequence[str]] = dict(dialects.ALIASES)
        for our_name, names in export.names.items() if export else ():
            usual[our_name] = [*names, *usual.get(our_name, ())]
        ours = matched_columns(columns, usual, mapped)
        free = [name for name in columns if name not in map(snake_case, mapped.values())]
        years = {name: year for name in free if (year := dialects.year_counted_in(name))}
        years |= {name: int(year) for year, name in ours.items() if dialects.YEAR.fullmatch(year)}
        if ours.get("id") != "id" and "year" not in mapped and dialects.YEAR_OF_AN_EXPORT in free:
            ours["year"] = dialects.YEAR_OF_AN_EXPORT
        return cls(columns, ours, years, export)

    @property
    def key(self) -> str | None:
        """The column with an export's own ids, by which its references name papers."""
        names = self.export.names.get("id", ()) if self.export else ()
        return next((name for name in map(snake_case, names) if name in self.columns), None)

    @property
    def has_citations(self) -> bool:
        """Whether a table of papers has their references or their yearly counts."""
        return bool(self.years or {"references", "cited_by"} & self.ours.keys())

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

    def require(self, needed: Sequence[str], table: TableSource) -> None:
        """Raise if the `table` lacks a `needed` column, or counts a year twice."""
        require(table, self.ours, needed)
        if len(set(self.years.values())) < len(self.years):
            raise CitebenchError(f"{table.source} has two columns of counts for one year.")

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
