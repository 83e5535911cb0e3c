"""Two columns without a header, as SNAP has them: citing and cited, or a paper and its date."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from citebench.data.corpus.columns import read_years
from citebench.data.formats import files
from citebench.data.formats.sheets.exports import Export
from citebench.data.formats.table import TableSource, snake_case
from citebench.errors import CitebenchError

NAME = "edges"
_COMMENT = r'^\s*"?[#%]+'
_WITHOUT_EDGES = "Name the file of citing and cited ids with it."
_LINES_AT_ONCE = 200_000
_CELL = r'[^\s,;"]+'
_UNNAMED = ["column_1", "column_2"]
# SNAP's dates of arXiv papers say so in a comment. An id itself has seven digits.
_CROSS_LISTED, _CROSS_LISTED_ID = "11<true_id>", r"^11(\d{7})$"
_EARLIEST_LIKELY_YEAR = 1600
_LEAST_SHARE_OF_DATES = 0.9


def open_pairs(path: Path, mapped: Collection[str]) -> tuple[TableSource, Export]:
    """The table at `path`, and what its columns mean.

    They are named by the last comment, as the user `mapped` them, or else by number.
    """
    with files.reading(path):
        opening = files.opening_of(path).splitlines()
    comments = [line for line in opening if re.match(_COMMENT, line)]
    first, second = names = _names(comments[-1] if comments else "", mapped)

    def pieces() -> Iterator[pl.DataFrame]:
        return _pieces(path, names)

    table = TableSource(str(path), pl.DataFrame(schema=dict.fromkeys(names, pl.String)), pieces)
    if not _are_dates(next(pieces(), table.empty)):
        return table, Export({"citing": [first, second], "cited": [second, first]})
    # A paper that is listed again was listed elsewhere later, and the last copy is the one kept.
    dates = table.whole().sort(second, descending=True, maintain_order=True)
    if any(_CROSS_LISTED in line for line in comments):
        dates = dates.with_columns(pl.col(first).str.replace(_CROSS_LISTED_ID, "$1"))
    sorted_table = TableSource(table.source, table.empty, lambda: iter([dates]))
    return sorted_table, Export({"id": [first], "year": [second]}, _WITHOUT_EDGES)


def without_padding(table: TableSource) -> TableSource:
    """A `table` whose numbers have no leading zeros, which SNAP writes in some files only."""

    def pieces() -> Iterator[pl.DataFrame]:
        for piece in table.pieces():
            yield piece.select(pl.all().str.replace(r"^0+(\d+)$", "$1"))

    return TableSource(table.source, table.empty, pieces)


def _names(comment: str, mapped: Collection[str]) -> list[str]:
    names = [snake_case(word) for word in re.findall(_CELL, re.sub(_COMMENT, "", comment))]
    if len(names) != len(_UNNAMED) or len(set(names)) != len(names):
        return _UNNAMED
    # A user may copy the first name with its mark.
    spellings = {snake_case(name).lstrip("#%_"): snake_case(name) for name in mapped}
    return [spellings.get(name, name) for name in names]


def _pieces(path: Path, names: list[str]) -> Iterator[pl.DataFrame]:
    with files.reading(path), files.open_file(path) as file:
        start = 1
        while lines := list(islice(file, _LINES_AT_ONCE)):
            text = pl.col("text")
            rows = (
                pl.DataFrame({"text": lines})
                .with_row_index("line", start)
                .filter(~text.str.contains(_COMMENT))
                .select("line", cells=text.str.extract_all(_CELL))
                .filter(pl.col("cells").list.len() > 0)
            )
            wrong = rows.filter(pl.col("cells").list.len() != len(names))
            if wrong.height:
                raise CitebenchError(
                    f"{path}, line {wrong['line'][0]}, has not two cells, as the lines before it "
                    "have. Mend that line, or give the table a header."
                )
            yield rows.select(pl.col("cells").list.to_struct(fields=names)).unnest("cells")
            start += len(lines)


def _are_dates(rows: pl.DataFrame) -> bool:
    """Whether the second cells of some `rows` are dates. A bare year could be an id too."""
    papers, cells = rows.get_columns()
    is_date = read_years(cells) >= _EARLIEST_LIKELY_YEAR
    # Eight digits are a PMID more often than a day, and a cited paper usually cites too.
    is_id = cells.str.contains(r"^\d{8}$") | cells.is_in(papers.implode())
    has_marks = cells.str.contains(r"\d[-/.]\d+[-/.]\d")
    if (is_date & has_marks).sum() > _LEAST_SHARE_OF_DATES * len(cells):
        return True
    names_each_once = papers.n_unique() > _LEAST_SHARE_OF_DATES * len(papers)
    likely = is_date.sum() > _LEAST_SHARE_OF_DATES * len(cells)
    return likely and names_each_once and not is_id.all()
