"""The verb `data import`."""

import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from citebench._support.files import digest, imports_dir, require_writable
from citebench._support.processes import map_in_workers
from citebench._support.progress import progress
from citebench.data.corpus import store
from citebench.data.formats.batch import Reading
from citebench.data.imports.assembly import Assembly
from citebench.data.imports.openalex_api import download
from citebench.data.imports.prepared import REQUIRABLE, Filters, prepare
from citebench.errors import CitebenchError, blame, unknown_name
from citebench.registry import NAME, find, load, registry


def import_data(
    name: str,
    format: str,
    paths: str | Path | Sequence[str | Path] = (),
    *,
    api_filter: str | None = None,
    fields: Sequence[str] = (),
    venues: Sequence[str] = (),
    years: tuple[int, int] | None = None,
    require: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    counts: bool = True,
    skip_broken: bool = False,
    last_full_year: int | None = None,
) -> dict[str, Any]:
    """Store a corpus under a name that `data` then takes everywhere. Returns what was kept and dropped.

    An earlier import of that name is replaced only if this one succeeds. docs/import.md has the options.
    """
    spec = find("format", format, [spec for spec in registry().formats if spec.streams])
    sources = [
        Path(path).expanduser() for path in ([paths] if isinstance(paths, str | Path) else paths)
    ]
    filters = Filters(_several(fields), _several(venues), years, _several(require))
    _check(name, format, filters, bool(sources), api_filter, bool(columns))
    target = imports_dir() / f"{name}{store.SUFFIX}"
    require_writable(target.parent, "imported corpora")
    target.parent.mkdir(parents=True, exist_ok=True)
    pages = target.with_name(f".{name}-{digest(api_filter)}.pages")
    if api_filter:
        download(api_filter, pages)
    chunks = load(spec)(sources or [pages], Reading(columns or {}, skip_broken))
    with (
        tempfile.TemporaryDirectory(prefix=f".{name}-", dir=target.parent) as scratch,
        store.writing(target, "corpus") as writer,
    ):
        assembly = Assembly(writer, Path(scratch), counts=counts)
        with blame(f"Reading with {format!r} failed"), progress("Importing records", None) as bar:
            for part in map_in_workers(partial(prepare, filters), chunks):
                assembly.add(part)
                bar.advance(part.records)
        report = assembly.finish(last_full_year, years and years[1])
    shutil.rmtree(pages, ignore_errors=True)
    return {"name": name, "path": str(target), **report}


def _several(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _check(
    name: str,
    format_name: str,
    filters: Filters,
    has_files: bool,
    api_filter: str | None,
    maps: bool,
) -> None:
    if not re.fullmatch(NAME, name) or len(name) > 100:
        raise CitebenchError(
            f"{name!r} is no name for a corpus: use up to 100 letters, digits and . + - _"
        )
    if any(spec.name == name.lower() for spec in registry().datasets):
        raise CitebenchError(f"{name!r} is the name of a registered data set. Choose another.")
    if api_filter and (has_files or format_name != "openalex"):
        raise CitebenchError(
            "--filter downloads from OpenAlex: it goes with --format openalex, and without files."
        )
    if not (api_filter or has_files):
        raise CitebenchError("Name the files to import or, for OpenAlex's API, give --filter.")
    if maps and format_name != "csv":
        raise CitebenchError("--column goes with --format csv.")
    if filters.years and filters.years[0] > filters.years[1]:
        raise CitebenchError(
            f"The years {filters.years[0]}-{filters.years[1]} end before they begin."
        )
    for required in set(filters.required) - set(REQUIRABLE):
        raise unknown_name("part of a paper", required, REQUIRABLE)
