"""Ids for the papers of a table that has no column `id`."""

from collections import Counter

import polars as pl

from citebench.data.corpus.columns import clean_ids, clean_text, read_years
from citebench.data.corpus.emails import text_without_emails
from citebench.data.formats.sheets import dialects
from citebench.data.formats.sheets.layout import Layout

_TWINS = "records with the id of another but their own title or counts, kept apart"


class StandInIds:
    """Gives each paper its first id, such as a DOI. One without any gets its title and year.

    Where two papers get the same, the second is numbered.

    Parameters
    ----------
    layout
        That of the table, which has titles.
    keeps_twins_apart
        Whether rows with one DOI but different titles or counts are two papers. A database may
        hold both, each with its own citations, and joining them would lose some.
    """

    def __init__(self, layout: Layout, *, keeps_twins_apart: bool) -> None:
        self._layout = layout
        self._keeps_twins_apart = keeps_twins_apart
        self._papers_with = Counter[str]()
        self._id_of_content: dict[tuple[str, int], str] = {}
        self._notes = Counter[str]()

    def of(self, raw: pl.DataFrame) -> pl.Series:
        """The `id` of each of the next `raw` rows."""
        ours = self._layout.ours
        candidates = [ours.get("id"), *dialects.ALIASES["id"]]
        columns = [clean_ids(clean_text(raw[name])) for name in candidates if name in raw.columns]
        parts = [clean_text(raw[ours["title"]])]
        if "year" in ours:
            parts.append(read_years(raw[ours["year"]]))
        label = pl.concat_str(map(pl.lit, parts), separator=", ", ignore_nulls=True)
        rows = raw.with_columns(
            given=pl.coalesce(*map(pl.lit, columns), pl.lit(None, pl.String)),
            label=text_without_emails(label).replace("", None),
            content=raw.select(ours["title"], *self._layout.years).hash_rows(),
        )
        ids = [self._id(*row) for row in rows.select("given", "label", "content").iter_rows()]
        return pl.Series("id", ids, pl.String)

    def take_notes(self) -> Counter[str]:
        """What there is to tell about the rows since the last call."""
        notes = self._notes.copy()
        self._notes.clear()
        return notes

    def _id(self, given: str | None, label: str | None, content: int) -> str | None:
        if given is None:
            return label and self._numbered(label)
        if not self._keeps_twins_apart:
            return given
        if (given, content) not in self._id_of_content:
            self._notes[_TWINS] += given in self._papers_with
            self._id_of_content[given, content] = self._numbered(given)
        return self._id_of_content[given, content]

    def _numbered(self, name: str) -> str:
        self._papers_with[name] += 1
        number = self._papers_with[name]
        return name if number == 1 else f"{name} ({number})"
