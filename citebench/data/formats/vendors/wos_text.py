"""Web of Science's plain text: a tag and its value on each line, and ER after each record."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from citebench.data.formats.files import open_file, reading
from citebench.data.formats.records import broken_record
from citebench.data.formats.vendors import wos
from citebench.data.formats.vendors.records import MAX_RECORD_CHARACTERS, NO_END, Records, too_long

BLOCK_CHARACTERS = 16_000_000
_TAGS = {names[0]: ours for ours, names in wos.COLUMNS.items()}
# What joins the lines of a tag that has one item on each. Any other value is wrapped text.
_JOINERS = {"AU": ";", "AF": ";", "C1": ";", "CR": "\n"}
_TAGGED = r"^[A-Z][A-Z0-9](?:\s|$)"
# These stand around the records. Where files were joined, one's EF runs into the next one's FN.
_FRAME = r"^(?:EF)?\x{feff}?(?:FN |VR |EF\s*$)"
_UP_TO_LAST_END = re.compile(r".*\nER[ \t]*\n", re.DOTALL)
_TAG_WIDTH = 2


def records(path: Path, skip_broken: bool) -> Iterator[Records]:
    """The records of the file at `path`. One that is broken is an error, unless `skip_broken`."""
    for text, first_line in _blocks(path):
        lines = _lines(text, first_line)
        faults = _faults(lines)
        places = faults.select("line", "cause").rows()
        broken = [broken_record(path, line, cause, skip_broken) for line, cause in places]
        whole = lines.join(faults, on="record", how="anti", maintain_order="left")
        yield Records(wos.from_texts(_values(whole)), broken=broken)


def _blocks(path: Path) -> Iterator[tuple[str, int]]:
    """Stretches of whole records, each with the number of its first line, and then any rest."""
    rest = ""
    line = 1
    with reading(path), open_file(path) as file:
        while more := file.read(BLOCK_CHARACTERS):
            rest += more
            if len(more) == BLOCK_CHARACTERS and (ended := _UP_TO_LAST_END.match(rest)):
                yield ended[0], line
                line += ended[0].count("\n")
                rest = rest[ended.end() :]
            if len(rest) > MAX_RECORD_CHARACTERS + BLOCK_CHARACTERS:
                raise too_long(path, line)
    yield rest, line


def _lines(text: str, first_line: int) -> pl.DataFrame:
    """The lines of records in a `text`: `line`, `record`, `text` and, unless it goes on, `tag`."""
    lines = pl.Series("text", [text]).str.split("\n").explode().to_frame()
    content = pl.col("text")
    lines = lines.with_row_index("line", first_line)
    lines = lines.filter(content.str.contains(r"\S"), ~content.str.contains(_FRAME))
    tag = pl.when(content.str.contains(_TAGGED)).then(content.str.head(_TAG_WIDTH))
    follows_end = pl.col("tag").shift().eq_missing("ER")
    begins = follows_end | pl.col("tag").eq_missing("PT")
    return lines.with_columns(tag=tag).with_columns(record=begins.cum_sum())


def _faults(lines: pl.DataFrame) -> pl.DataFrame:
    """The `line` and `cause` of the first fault in each broken `record`."""
    tag, record = pl.col("tag"), pl.col("record")
    is_stray = tag.is_null() & ~pl.col("text").str.contains(r"^\s")
    is_unended = record.ne_missing(record.shift(-1)) & tag.ne_missing("ER")
    cause = pl.coalesce(
        pl.when(is_stray).then(pl.lit("the line has no tag, and is not indented")),
        pl.when(is_unended).then(pl.lit(NO_END)),
    )
    faults = lines.select("record", "line", cause=cause).drop_nulls()
    return faults.unique("record", keep="first", maintain_order=True)


def _values(lines: pl.DataFrame) -> pl.DataFrame:
    """A row for each record of the `lines`, with the text of each of our columns."""
    content, tag = pl.col("text"), pl.col("tag")
    value = pl.when(tag.is_null()).then(content).otherwise(content.str.slice(_TAG_WIDTH))
    values = lines.select("record", tag.forward_fill(), value=value.str.strip_chars())
    by_tag = values.filter(tag.is_in(list(_TAGS))).group_by("record", "tag", maintain_order=True)
    joined = by_tag.agg(pl.col("value").str.join("\n"))
    table = joined.pivot("tag", on_columns=list(_TAGS), index="record", values="value")
    return table.sort("record").select(**{name: _rejoined(tag) for tag, name in _TAGS.items()})


def _rejoined(tag: str) -> pl.Expr:
    joiner = _JOINERS.get(tag, " ")
    return pl.col(tag).str.replace_all("\n", joiner, literal=True).replace("", None)
