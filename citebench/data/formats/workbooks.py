"""The cells of Excel's and LibreOffice's workbooks, as text."""

import zipfile
from pathlib import Path

from citebench.data.formats.files import first_bytes
from citebench.errors import CitebenchError

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_UNPACKED_MB = 500
_BYTES_IN_MB = 10**6
# A zip archive begins with the first, and Excel's old binary files with the second.
_MAGIC_NUMBERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(path: Path) -> bool:
    """Whether the file at `path` begins as a workbook does. Some named `.xls` are plain text."""
    return first_bytes(path, len(_MAGIC_NUMBERS[0])) in _MAGIC_NUMBERS


def sheets_of(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet of the workbook at `path`, by the sheet's name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            return {
                sheet.name: [
                    list(map(_as_text, row))
                    for row in workbook.get_sheet_by_name(sheet.name).to_python(False)
                ]
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise CitebenchError(
            f"{path} cannot be read as a workbook: {error}. Save its sheet as 'CSV UTF-8'."
        ) from error


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_UNPACKED_MB * _BYTES_IN_MB:
        raise CitebenchError(
            f"{path} unpacks to more than {MAX_UNPACKED_MB} MB. Save its sheet as 'CSV UTF-8'."
        )


def _as_text(cell: object) -> str:
    """A workbook holds every number as a float, years and ids too."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
