"""The cells of Excel's and LibreOffice's workbooks, as text."""

import re
import zipfile
import zlib
from pathlib import Path

from citebench.data.formats.files import first_bytes
from citebench.errors import CitebenchError

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_UNPACKED_MB = 500
MAX_CELLS = 20_000_000
_BYTES_IN_MB = 10**6
# A zip archive begins with the first, and Excel's old binary files with the second.
_MAGIC_NUMBERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_CELL_OF_SHARED_TEXT = re.compile(rb't="s"[^<>]{0,200}+>\s*+<(?:\w+:)?v>(\d{1,9})')
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def is_workbook(path: Path) -> bool:
    """Whether the file at `path` begins as a workbook does. Some named `.xls` are plain text."""
    return first_bytes(path, len(_MAGIC_NUMBERS[0])) in _MAGIC_NUMBERS


def sheets_of(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet of the workbook at `path`, by the sheet's name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    sheets = {}
    cells = 0
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for each in workbook.sheets_metadata:
                if each.visible != SheetVisibleEnum.Visible:
                    continue
                sheet = workbook.get_sheet_by_name(each.name, load_merged_cells=False)
                cells += (sheet.total_height + 1) * (sheet.total_width + 1)
                if cells > MAX_CELLS:
                    raise ValueError(f"its sheets span more than {MAX_CELLS:,} cells")
                rows = sheet.to_python(skip_empty_area=False)
                sheets[each.name] = [list(map(_as_text, row)) for row in rows]
    except (CalamineError, *_DAMAGE) as error:
        raise CitebenchError(
            f"{path} cannot be read as a workbook: {error}. Save its sheet as 'CSV UTF-8'."
        ) from error
    return sheets


def _check_size(path: Path) -> None:
    """Raise if a small file would fill the memory. A text is stored once for all cells with it."""
    if not zipfile.is_zipfile(path):
        return
    most = MAX_UNPACKED_MB * _BYTES_IN_MB
    too_large = ValueError(f"it unpacks to more than {MAX_UNPACKED_MB} MB")
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > most:
            raise too_large
        parts = {member.filename.lower(): archive.read(member) for member in archive.infolist()}
    shared = _SHARED_TEXT.split(parts.get("xl/sharedstrings.xml", b""))[1:]
    lengths = dict(enumerate(map(len, shared)))
    for part in parts.values():
        size += sum(lengths.get(int(cell[1]), 0) for cell in _CELL_OF_SHARED_TEXT.finditer(part))
    if size > most:
        raise too_large


def _as_text(cell: object) -> str:
    """A workbook holds every number as a float, years and ids too."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
