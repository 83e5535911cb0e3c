"""TEI files: one, a folder of them, or the labelled release of PST-Bench."""

import json
import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from citebench._support.processes import map_in_workers
from citebench.data.corpus import Documents
from citebench.data.formats.tei import collect, read_file
from citebench.errors import CitebenchError, first_few

_PARTS = {
    "paper_source_trace_train_ans.json": "labelled",
    "paper_source_trace_valid_wo_ans.json": "kdd-valid",
    "paper_source_trace_test_wo_ans.json": "kdd-test",
}
_SUFFIX = re.compile(r"(\.grobid)?(\.tei\.xml|\.xml|\.tei)$", re.IGNORECASE)
_FILES_AT_ONCE = 200


def takes(folder: Path, file: Path) -> bool:
    """Whether reading the `folder` reads this `file`, or would if it existed."""
    # Archives made on a Mac add hidden twins.
    named_so = bool(_SUFFIX.search(file.name)) or file.name in _PARTS
    return named_so and file.is_relative_to(folder) and not file.name.startswith(".")


def source_files(folder: Path) -> list[Path]:
    """The TEI files and the release's lists, at any depth of the `folder`."""
    return sorted(path for path in folder.rglob("*") if takes(folder, path))


def read(path: Path) -> Documents:
    """Of a release, only the papers that its lists name are read."""
    files = source_files(path) if path.is_dir() else [path]
    lists = {_PARTS[file.name]: file for file in files if file.name in _PARTS}
    texts: dict[str, Path] = {}
    for file in (file for file in files if file.name not in _PARTS):
        other = texts.setdefault(_SUFFIX.sub("", file.name), file)
        if other != file and other.read_bytes() != file.read_bytes():
            raise CitebenchError(
                f"{other} and {file} differ, but their names give them the same id. Rename one."
            )
    if not texts:
        raise CitebenchError(f"{path} holds no TEI file (*.xml). GROBID makes them from PDFs.")
    answers = (
        pl.concat(_answers(part, file) for part, file in lists.items()).sort("id")
        if lists
        else None
    )
    names = sorted(texts) if answers is None else answers["id"].to_list()
    if missing := [name for name in names if name not in texts]:
        raise CitebenchError(
            f"{path} lacks the TEI files of {len(missing):,} papers, such as {first_few(missing)}."
        )
    if answers is not None and (twice := answers.filter(pl.col("id").is_duplicated())).height:
        raise CitebenchError(
            f"The lists in {path} name a paper twice: {first_few(twice['id'].unique())}."
        )
    starts = range(0, len(names), _FILES_AT_ONCE)
    batches = [
        {name: texts[name] for name in names[start : start + _FILES_AT_ONCE]} for start in starts
    ]
    return replace(Documents.join(list(map_in_workers(_read_files, batches))), answers=answers)


def _read_files(files: dict[str, Path]) -> Documents:
    return collect([read_file(name, path) for name, path in files.items()])


def _answers(part: str, path: Path) -> pl.DataFrame:
    """Nothing else is read: the annotators' notes and serial numbers give the answer away."""
    try:
        rows = [
            (
                paper["_id"],
                part,
                int(year)
                if (year := str(paper.get("year")).removesuffix(".0")).isdecimal()
                else None,
                [source["title"] or "" for source in paper["refs_trace"]]
                if part == "labelled"
                else [],
            )
            for paper in json.loads(path.read_bytes(), parse_constant=lambda _: None)
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise CitebenchError(
            f"{path} is not a list of PST papers: {type(error).__name__}: {error}"
        ) from error
    return pl.DataFrame(
        rows,
        {"id": pl.String, "part": pl.String, "year": pl.Int32, "sources": pl.List(pl.String)},
        orient="row",
    )
