"""JSON records in a stream: one on each line, in an array, or indented, and with MongoDB's `NumberInt(...)`."""

import codecs
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from numba import njit
from numpy.typing import NDArray

from citebench.data.corpus import Ints
from citebench.data.formats.table import open_file, reading
from citebench.errors import CitebenchError

BLOCK_BYTES = 12_000_000
MAX_RECORD_BYTES = 100_000_000
MAX_DEPTH = 100
Record = TypeVar("Record")
_NEWLINE, _SPACE, _QUOTE, _COMMA, _BACKSLASH, _LEFT, _RIGHT = b'\n ",\\()'
_OPEN_LIST, _CLOSE_LIST, _OPEN, _CLOSE, _CAPITAL_N = b"[]{}N"
_SPECIAL = np.isin(np.arange(256), [_QUOTE, _BACKSLASH, _NEWLINE])
_NUMBER = np.frombuffer(b"Number", np.uint8)


@dataclass(frozen=True)
class Block:
    """A stretch of a file. `spans` has a row for each record in it: start, end, line and depth."""

    path: Path
    content: NDArray[np.uint8]
    spans: Ints

    def decode(self, kind: type[Record], skip_broken: bool, dropped: Counter[str]) -> list[Record]:
        decode, content, records = msgspec.json.Decoder(kind).decode, self.content.data, []
        for start, end, line, depth in self.spans.tolist():
            try:
                if depth > MAX_DEPTH:
                    raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
                records.append(decode(content[start:end]))
            except ValueError as error:
                broken(self.path, line, str(error), skip_broken, dropped)
        return records


def broken(path: Path, line: int, cause: str, skip: bool, dropped: Counter[str]) -> None:
    """Raise for a record that cannot be read or, if the user allows, count it."""
    if not skip:
        raise CitebenchError(
            f"{path}, line {line}, has a broken record: {cause}. --skip-broken leaves such records out."
        )
    dropped[f"broken: {path}, line {line}"] += 1


def blocks(path: Path, size: int | None = None) -> Iterator[Block]:
    """The whole records in each `size` bytes of a file."""
    with reading(path), open_file(path, "rb") as file:
        rest, line, ended = (
            np.frombuffer(file.read(3).removeprefix(codecs.BOM_UTF8), np.uint8),
            1,
            False,
        )
        while not ended:
            content = np.empty(len(rest) + max(size or BLOCK_BYTES, len(rest)), np.uint8)
            content[: len(rest)] = rest
            more = file.readinto(content[len(rest) :].data)  # type: ignore[attr-defined]
            content, ended = content[: len(rest) + more], not more
            spans, used, line = _find_records(content, line, ended)
            if len(rest := content[used:]) > MAX_RECORD_BYTES:
                raise CitebenchError(
                    f"{path}, line {line}, begins a record that does not end within {MAX_RECORD_BYTES // 10**6} MB."
                )
            if len(spans):
                yield Block(path, content, spans)


@njit(cache=True, nogil=True)
def _find_records(text: NDArray[np.uint8], line: int, ended: bool) -> tuple[Ints, int, int]:
    """The spans, and where and on which line the unfinished rest begins. The decoder finds what is broken."""
    spans, place = np.empty((1024, 4), np.int64), 0
    found = 0
    while place < len(text):
        if text[place] <= _SPACE or text[place] in (_COMMA, _OPEN_LIST, _CLOSE_LIST):
            line += text[place] == _NEWLINE
            place += 1
            continue
        end, lines, depth = _record_end(text, place)
        if end >= len(text) and not ended:
            break
        if found == len(spans):
            spans = np.concatenate((spans, spans))
        spans[found] = place, min(end, len(text)), line, depth
        found, place, line = found + 1, end, line + lines
    return spans[:found], place, line


@njit(cache=True, nogil=True)
def _string_end(text: NDArray[np.uint8], start: int) -> int:
    """The closing quote, or the line break of a string that has none. Most of a file is strings."""
    rest, escaped = text[start:], -1
    for place, byte in enumerate(rest):
        if _SPECIAL[byte]:
            if byte == _NEWLINE or (byte == _QUOTE and place != escaped):
                return start + place
            if place != escaped:
                escaped = place + 1
    return len(text)


@njit(cache=True, nogil=True)
def _record_end(text: NDArray[np.uint8], start: int) -> tuple[int, int, int]:
    """Where a record ends, its line breaks and its depth. Blanks the wrappers of numbers on the way."""
    place, size, lines, depth, deepest = start, len(text), 0, 0, 0
    while place < size:
        byte = text[place]
        if byte == _QUOTE:
            place = _string_end(text, place + 1)
            if place < size and text[place] == _NEWLINE:
                return place, lines, deepest
        elif byte in (_OPEN, _OPEN_LIST):
            depth += 1
            deepest = max(depth, deepest)
        elif byte in (_CLOSE, _CLOSE_LIST):
            depth -= 1
            if depth <= 0:
                return place + 1, lines, deepest
        elif byte == _NEWLINE:
            # A line that was cut short must not swallow the records after it.
            following = text[place + 1 : place + 3]
            if depth == 0 or (
                lines == 0
                and place > start + 3
                and len(following) == 2
                and (following[0] == _OPEN or (following[0] == _COMMA and following[1] == _OPEN))
            ):
                return place, lines, deepest
            lines += 1
        elif (
            byte == _CAPITAL_N and place + 11 <= size and (text[place : place + 6] == _NUMBER).all()
        ):
            for length in (10, 11):
                if text[place + length - 1] == _LEFT:
                    text[place : place + length] = _SPACE
        elif byte == _RIGHT:
            text[place] = _SPACE
        place += 1
    return size, lines, deepest
