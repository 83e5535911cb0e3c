"""AMiner's citation network: the `#*` text of the early versions, and the JSON of versions 10 and later."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from citebench.data.formats import records
from citebench.data.formats.batch import (
    JOINER,
    Batch,
    Chunks,
    Reading,
    files_in,
    is_data,
    joined,
    text_table,
    uninverted,
)
from citebench.data.formats.table import open_file, reading

_COLUMNS = (
    "id",
    "year",
    "title",
    "abstract",
    "venue",
    "authors",
    "affiliations",
    "keywords",
    "fields",
    "references",
)
# The longer of two tags that begin alike comes first. `#citation` is a lifetime total.
_TAGS = (
    "#index",
    "#year",
    "#conf",
    "#citation",
    "#arnetid",
    "#*",
    "#@",
    "#t",
    "#c",
    "#%",
    "#!",
    "#o",
)
_SAME_AS = {"#year": "#t", "#conf": "#c"}


class Author(Struct, gc=False):
    id: str | int | None = None
    _id: str | None = None
    name: str | None = None
    org: str | None = None


class Named(Struct, gc=False):
    """A venue or a field of study."""

    raw: str | None = None
    name: str | None = None
    name_d: str | None = None


class Inverted(Struct, rename="pascal", gc=False):
    inverted_index: dict[str, list[int]] | None = None


class Paper(Struct, gc=False):
    id: str | int | None = None
    _id: str | None = None
    year: int | float | str | None = None
    title: str | None = None
    abstract: str | None = None
    indexed_abstract: Inverted | str | None = None
    venue: Named | str | None = None
    authors: list[Author | str | None] | None = None
    keywords: list[str | None] | None = None
    fos: list[Named | str | None] | None = None
    references: list[str | int] | None = None


def chunks(paths: Sequence[Path], options: Reading) -> Chunks:
    for path in files_in(paths, is_data):
        with reading(path), open_file(path, "rb") as file:
            opening = file.read(1000)
        # Some versions begin with the number of records, or with a byte-order mark.
        if re.match(rb"[^{]*?#(\*|index)", opening):
            yield from _text_chunks(path, options.skip_broken)
        else:
            yield from (
                partial(_from_json, block, options.skip_broken) for block in records.blocks(path)
            )


def _from_json(block: records.Block, skip_broken: bool) -> Batch:
    dropped, rows = Counter[str](), []
    for paper in block.decode(Paper, skip_broken, dropped):
        authors, places = [], []
        for author in paper.authors or ():
            if type(author) is Author:
                # Version 14 leaves many ids empty, and those authors are not one person.
                authors.append(str(author.id or author._id or author.name or ""))
                places.append(author.org or "")
            elif author:
                authors.append(str(author))
        inverted, name = paper.indexed_abstract, paper._id if paper.id is None else paper.id
        fields = joined(map(_name, paper.fos)) if paper.fos else None
        rows.append(
            (
                None if name is None else str(name),
                str(paper.year),
                paper.title,
                paper.abstract
                or (
                    uninverted(inverted.inverted_index) if isinstance(inverted, Inverted) else None
                ),
                _name(paper.venue),
                JOINER.join(authors),
                JOINER.join(places),
                joined(paper.keywords or ()) or fields,
                fields,
                JOINER.join(map(str, paper.references or ())),
            )
        )
    return Batch(text_table(rows, _COLUMNS), dropped=dropped)


def _name(thing: Named | str | None) -> str | None:
    return thing.raw or thing.name_d or thing.name if isinstance(thing, Named) else thing


def _text_chunks(path: Path, skip_broken: bool) -> Chunks:
    with reading(path), open_file(path) as file:
        line = 1
        while lines := file.readlines(records.BLOCK_BYTES):
            # On to the empty line that ends the record.
            while lines[-1].strip() and (following := file.readline()):
                lines.append(following)
            yield partial(_from_text, "".join(lines), path, line, skip_broken)
            line += len(lines)


def _from_text(text: str, path: Path, first_line: int, skip_broken: bool) -> Batch:
    dropped, rows = Counter[str](), []
    values: dict[str, str] = {}
    references: list[str] = []
    start, tag = first_line, ""
    for number, line in enumerate([*text.split("\n"), ""], first_line):
        found = next((each for each in _TAGS if line.startswith(each)), None)
        found_as = _SAME_AS.get(found or "", found)
        if values and (not line.strip() or found_as in values):
            if "#index" not in values:
                records.broken(path, start, "it has no #index", skip_broken, dropped)
            else:
                names, places = values.get("#@", ""), values.get("#o", "").replace(";", JOINER)
                authors = names.replace(";" if ";" in names else ",", JOINER)
                texts = (values.get(each) for each in ("#index", "#t", "#*", "#!", "#c"))
                rows.append((*texts, authors, places, "", "", joined(references)))
            values, references = {}, []
        if found == "#%":
            references.append(line[2:].strip())
        elif found and found_as:
            start, tag = start if values else number, found_as
            values[tag] = line[len(found) :]
        elif values:
            values[tag] += f" {line}"
    return Batch(text_table(rows, _COLUMNS), dropped=dropped)
