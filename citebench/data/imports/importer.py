"""The verb `data import`."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from citebench._support.arguments import checked, plain
from citebench._support.files import digest, imports_dir, require_writable, user_path
from citebench._support.frames import Frame, is_frame
from citebench.data.corpus import Corpus, store
from citebench.data.corpus.assembly import Assembler, Filters, ImportReport, with_last_full_year
from citebench.data.formats import readers
from citebench.data.formats.batch import Reading
from citebench.data.imports.openalex_api import download
from citebench.data.imports.streaming import stream_into
from citebench.errors import CitebenchError, type_of
from citebench.hooks import FormatSpec
from citebench.registry import NAME, find, registry

_LONGEST_NAME = 100
_BROKEN_NAMED = 20
# Bundled readers whose fields are fixed. A plugin's reader gets `--column`, and may use it.
_WITHOUT_COLUMNS = ("openalex", "s2ag", "aminer")


@checked
def import_data(
    name: str,
    format: str,
    paths: str | Path | Frame | Sequence[str | Path | Frame] = (),
    *,
    api_filter: str | None = None,
    fields: str | Sequence[str] = (),
    venues: str | Sequence[str] = (),
    years: tuple[int, int] | None = None,
    require: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    counts: bool = True,
    skip_broken: bool = False,
    last_full_year: int | None = None,
    trust: bool = False,
) -> dict[str, Any]:
    """Store a corpus under a name that `data` then takes everywhere.

    An earlier import of that name is replaced only if this one succeeds.

    Parameters
    ----------
    name
        Up to 100 letters, digits and `. + - _`.
    format
        A format from `citebench list`, such as `csv`, `openalex`, `s2ag` or `aminer`.
    paths
        Files and folders. For `csv`, polars or pandas data frames can stand in for files.
    api_filter
        For `openalex`, instead of paths: download the works that match this filter from its API.
    fields, venues
        Keep the papers that have one of these. Any letter case matches, and `*` matches anything.
    years
        Keep the papers of these years: the first and the last.
    require
        Keep the papers that have all of these: `title`, `abstract`, `authors`, `venue`,
        `references`.
    columns
        For `csv`: the file's name for each of our columns, as in `{"id": "DOI"}`.
    counts
        Whether yearly counts from outside the corpus are kept.
    skip_broken
        Leave out records that cannot be read, instead of stopping at the first.
    last_full_year
        The last year whose citations are complete. By default it is found from the data.
    trust
        Take the data as it is, even where it looks swapped, cumulative or incomplete.

    Returns
    -------
    dict
        The `name`, the stored file's `path`, and the number of `papers`. For papers and citations
        it also has the number of `records` and `citations`; `first_year`, `last_year` and
        `last_full_year`; the years that outside counts cover as `counted`; `dropped_records`,
        `dropped_citations` and `notes`, each by cause; and the first 20 `broken_records`.
    """
    spec = find("format", format, registry().formats)
    _check_name(name)
    sources = _sources(paths, format, api_filter)
    filters = Filters(_several(fields), _several(venues), years, _several(require))
    reading = Reading(columns or {}, skip_broken)
    if columns and format in _WITHOUT_COLUMNS:
        raise CitebenchError(f"--column goes with --format {readers.TABLES}.")
    target = imports_dir() / f"{name}{store.SUFFIX}"
    require_writable(target.parent, "imported corpora")
    stored = {"name": name, "path": str(target)}

    if not spec.streams:
        if len(sources) > 1 or filters.narrow or reading != Reading() or trust or not counts:
            raise CitebenchError(
                f"The format {format!r} reads one path as a whole. Of the options, it takes only "
                "--last-full-year."
            )
        return stored | _import_whole(spec, sources[0], target, last_full_year)

    pages = target.with_name(f".{name}-{digest(api_filter)}.pages")
    if api_filter:
        download(api_filter, pages)
    chunks = readers.chunks_from(spec, sources or [pages], reading)
    with store.writing(target, "corpus") as writer:
        assembler = Assembler(writer, filters, counts=counts, trust=trust)
        stream_into(assembler, chunks, filters, readers.failure_of(spec))
        report = assembler.finish(last_full_year)
    shutil.rmtree(pages, ignore_errors=True)
    return stored | asdict(report) | {"broken_records": report.broken_records[:_BROKEN_NAMED]}


def _import_whole(
    spec: FormatSpec, source: Path | Frame, target: Path, last_full_year: int | None
) -> dict[str, Any]:
    content = readers.read(spec, source)
    if not isinstance(content, Corpus):
        store.save(content, target)
        return {"papers": len(content)}
    corpus = with_last_full_year(content, last_full_year)
    store.save(corpus, target)
    report = ImportReport(
        records=len(corpus),
        papers=len(corpus),
        citations=corpus.citations.height,
        first_year=int(corpus.years[0]),
        last_year=int(corpus.years[-1]),
        last_full_year=corpus.last_full_year,
        counted=corpus.counted,
        dropped_records={},
        broken_records=[],
        dropped_citations=corpus.dropped,
        notes={},
    )
    return asdict(report)


def _several(values: str | Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _check_name(name: str) -> None:
    if not re.fullmatch(NAME, name) or len(name) > _LONGEST_NAME:
        raise CitebenchError(
            f"{name!r} is no name for a corpus: use up to {_LONGEST_NAME} letters, digits and "
            ". + - _"
        )
    if any(spec.name == name.lower() for spec in registry().datasets):
        raise CitebenchError(f"{name!r} is the name of a registered data set. Choose another.")


def _sources(paths: Any, format_name: str, api_filter: str | None) -> list[Path | Frame]:
    """The files, folders and data frames to read. There are none if they come from the API."""
    is_one = isinstance(paths, str | Path) or is_frame(paths) or not hasattr(paths, "__iter__")
    sources: list[Path | Frame] = []
    for source in [paths] if is_one else plain(paths):
        if isinstance(source, str | Path):
            sources.append(user_path(source))
        elif is_frame(source) and format_name == readers.TABLES:
            sources.append(source)
        else:
            raise CitebenchError(
                f"`paths` must be files or folders, or data frames for the format "
                f"{readers.TABLES!r}, not {type_of(source)}."
            )
    if api_filter and (sources or format_name != "openalex"):
        raise CitebenchError(
            "--filter downloads from OpenAlex: it goes with --format openalex, and without files."
        )
    if not (api_filter or sources):
        raise CitebenchError("Name the files to import or, for OpenAlex's API, give --filter.")
    return sources
