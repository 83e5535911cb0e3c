"""Chooses the reader for what a user names, and the files that it is to read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from citebench._support.frames import Frame
from citebench.data.formats import id_lists, sheets
from citebench.data.formats.detection import Kind, Preview, preview_of, recognize
from citebench.data.formats.files import files_in, is_archive, is_data, visible_files
from citebench.data.formats.readers import TABLES
from citebench.data.formats.table import is_table
from citebench.errors import CitebenchError, count_of, first_few
from citebench.hooks import FormatSpec
from citebench.registry import find, registry

Source = Path | Frame
_PLAIN_TABLE = "a plain table"
_OWN_READERS = "citebench."
_READ_AS_TABLES_TOO = ("openalex", "polarities")


@dataclass(frozen=True)
class Selection:
    """What is to be read, and by which reader.

    Attributes
    ----------
    spec
        The reader's format.
    sources
        The files, folders and data frames that it gets.
    found
        Sentences that tell the user what was recognised, and what is left unread.
    """

    spec: FormatSpec
    sources: Sequence[Source]
    found: Sequence[str] = ()


def select(sources: Sequence[Source], format_name: str | None = None) -> Selection:
    """The selection for the `sources`. Without a `format_name`, their content decides.

    The format of plain tables includes the bundled exports, whose references it cannot read.
    """
    if format_name not in {None, TABLES}:
        return Selection(_format(str(format_name)), sources)
    chosen, unread = _chosen(sources)
    kinds = [_kind_of(each, as_table=format_name == TABLES) for each in chosen]
    if len({kind.spec.target for kind in kinds}) > 1:
        kinds = [_as_table(chosen, kinds)] * len(chosen)
    counted = Counter(kind.label for kind in kinds)
    del counted[_PLAIN_TABLE]  # nothing was recognised
    noun = "file" if isinstance(chosen[0], Path) else "data frame"
    found = [f"Read {count_of(count, noun)} as {label}." for label, count in counted.items()]
    if unread:
        names = first_few(file.name for file in unread)
        found.append(f"Left {count_of(len(unread), 'other file')} unread: {names}.")
    # A reader takes a file that it does not recognise to be of the format that it was called for.
    spec = next((kind for kind in kinds if kind.label == _PLAIN_TABLE), kinds[0]).spec
    return Selection(spec, chosen if spec.streams else sources, found)


def takes(folder: Path, file: Path) -> bool:
    """Whether reading the `folder` reads this `file`, or would if it existed as a plain table."""
    if sheets.has_papers(folder):
        return sheets.takes(folder, file)
    if not file.is_relative_to(folder):
        return False
    if file in (chosen := _search(folder)):
        return True
    takes_any_table = not any(map(_stands_alone, chosen))
    return sheets.takes(folder, file) or (takes_any_table and is_table(file))


def _format(name: str) -> FormatSpec:
    return find("format", name, registry().formats)


def _plain_table() -> Kind:
    return Kind(_format(TABLES), _PLAIN_TABLE)


def _chosen(sources: Sequence[Source]) -> tuple[list[Source], list[Path]]:
    """The files and frames to read, and the other files of the folders that were searched."""
    chosen: list[Source] = []
    unread: list[Path] = []
    for source in sources:
        if not isinstance(source, Path):
            chosen.append(source)
        elif not source.is_dir():
            chosen += files_in([source], is_data)
        elif sheets.has_papers(source):
            chosen += sheets.tables_in(source)
        elif inside := _search(source):
            chosen += inside
            unread += sorted(set(filter(is_data, visible_files(source))) - set(inside))
        else:
            raise CitebenchError(
                f"{source} has no papers.csv or papers.parquet, and no export that citebench "
                "knows. Unpack any archive, or name the files themselves."
            )
    # A file may be named twice, or beside its folder.
    once = {each.resolve() if isinstance(each, Path) else id(each): each for each in chosen}
    return list(once.values()), unread


def _search(folder: Path) -> list[Path]:
    """The exports in a `folder` or, if it has none, its tables, or else its lists of ids.

    So a forecast that was saved beside the exports is not read with them.
    """
    files = [file for file in visible_files(folder) if is_data(file) and _may_be_data(file)]
    if exports := {file for file in files if _stands_alone(file)}:
        return [file for file in files if file in exports or sheets.takes(folder, file)]
    tables = [file for file in files if is_table(file) or recognize(file)]
    return tables or [file for file in files if id_lists.has_ids(preview_of(file).text)]


def _may_be_data(file: Path) -> bool:
    """Whether a `file` that nobody named can be opened. A damaged table is an error."""
    if is_archive(file):
        return False
    try:
        preview_of(file)
    except CitebenchError:
        if is_table(file) or file.suffix.lower() == ".gz":
            raise
        return False
    return True


def _stands_alone(file: Path) -> bool:
    """Whether a `file` is an export, or a table of papers with their references or counts."""
    if kind := recognize(file):
        return kind.spec.name != sheets.EDGE_LISTS
    return is_table(file) and sheets.is_whole(preview_of(file))


def _kind_of(source: Source, *, as_table: bool) -> Kind:
    """The kind of a `source`, which the user may have named `as_table`."""
    preview, kind = preview_of(source), recognize(source)
    if kind:
        is_overruled = as_table and preview.headers and not _is_more_than_a_table(kind.spec)
        return _plain_table() if is_overruled or _is_users_own(kind, preview) else kind
    is_table_or_json = sheets.has_header(preview) or preview.keys
    if not is_table_or_json and id_lists.has_ids(preview.text):
        return Kind(_format(id_lists.NAME), "a list of ids")
    if preview.keys:
        raise CitebenchError(
            f"{source} is JSON in a layout that citebench does not know. Its keys: "
            f"{first_few(sorted(preview.keys))}. Name its format with --format, or save the "
            "papers as a table."
        )
    return _plain_table()


def _is_users_own(kind: Kind, preview: Preview) -> bool:
    """Whether a table of some `kind` has counts or links of a user's that its reader would lose."""
    if kind.spec.target == _format(TABLES).target:
        return False
    has_added_counts = not kind.yearly and sheets.has_year_columns(preview)
    is_bundled = kind.spec.target.startswith(_OWN_READERS)
    return has_added_counts or (is_bundled and sheets.has_ids_as_references(preview))


def _is_more_than_a_table(spec: FormatSpec) -> bool:
    """Whether the tables of a format's `spec` would be misread as plain ones."""
    return spec.target.startswith(_OWN_READERS) and spec.name not in _READ_AS_TABLES_TOO


def _as_table(sources: Sequence[Source], kinds: Sequence[Kind]) -> Kind:
    """The kind for `sources` of several `kinds`: tables that a user put together, or a mistake."""
    plain = _plain_table()
    previews = [preview_of(source) for source in sources]
    if any(map(sheets.is_addition, previews)) and all(each.headers for each in previews):
        return plain
    examples = {kind.label: source for kind, source in zip(kinds, sources, strict=True)}
    listed = "; ".join(
        f"{source if isinstance(source, Path) else 'a data frame'} is {label}"
        for label, source in examples.items()
    )
    raise CitebenchError(
        f"These cannot be read into one corpus: {listed}. Name the files of one kind."
    )
