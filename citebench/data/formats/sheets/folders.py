"""A folder whose tables are named for what they hold: `papers`, `citations` and `counts`."""

from pathlib import Path

from citebench.data.formats.files import stem
from citebench.data.formats.sheets.layout import ROLES
from citebench.data.formats.table import is_table
from citebench.errors import CitebenchError

_TEXT_OR_PARQUET = (".csv", ".tsv", ".parquet", ".gz")


def takes(folder: Path, file: Path) -> bool:
    """Whether reading the `folder` reads this `file`, or would if it existed."""
    return file.parent == folder and is_table(file) and stem(file) in ROLES


def has_papers(folder: Path) -> bool:
    """Whether a `folder` has a table named `papers`."""
    return any(takes(folder, file) and stem(file) == "papers" for file in folder.iterdir())


def tables_in(folder: Path) -> list[Path]:
    """The tables of a `folder`, with that of the papers first."""
    tables = []
    for role in ROLES:
        files = [file for file in folder.iterdir() if takes(folder, file) and stem(file) == role]
        # A workbook often lies beside the CSV that was saved from it.
        saved = [file for file in files if file.suffix.lower() in _TEXT_OR_PARQUET]
        files = sorted(saved or files)
        if len(files) > 1:
            raise CitebenchError(
                f"{folder} has both {files[0].name} and {files[1].name}. Keep one."
            )
        tables += files
    return tables
