"""The running text of a TEI file, cut into sections, sentences and mentions of references."""

import re
from collections.abc import Iterator
from typing import Any

# Longer runs of text, such as flattened tables, are cut, so that a mention's context stays small.
_MAX_SENTENCE = 2000
_ABBREVIATIONS = ("al", "e.g", "i.e", "cf", "vs", "Fig", "Eq", "Sec", "Tab", "Ref", "No")
_SENTENCE_END = re.compile(
    "[.?!]"
    + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
    + r"(?<!\b[A-Z]\.) +(?=[A-Z\[])"
)
SLOT = re.compile(r"\bb(\d{1,9})\b")
_BLOCKS = {"div", "p", "s", "head", "figDesc", "item", "row"}
_KINDS = {"abstract", "body", "back", "figure", "note", "formula"}

Element = Any
Row = tuple[Any, ...]


def tag_of(element: Element) -> str:
    """The name of an `element`, without its namespace."""
    return str(element.tag).rpartition("}")[2]


def first_inside(element: Element | None, tag: str) -> Element | None:
    """The first element with this `tag`, at any depth of an `element`."""
    return None if element is None else next(element.iter(f"{{*}}{tag}"), None)


def words_of(element: Element | None) -> str | None:
    """All text of an `element`, with single spaces, or None if it has none."""
    if element is None:
        return None
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return " ".join(text.split()) or None


class RunningText:
    """Walks the text of the paper with this `name`, which has so many `slots` for references.

    Attributes
    ----------
    sections, sentences, mentions
        The rows of those tables of `Documents`.
    """

    def __init__(self, name: str, slots: int) -> None:
        self._name = name
        self._slots = slots
        self.sections: list[Row] = []
        self.sentences: list[Row] = []
        self.mentions: list[Row] = []
        # The paragraph so far: its text, its length, and each marker's start, end and slot.
        self._pieces: list[str] = []
        self._length = 0
        self._markers: list[tuple[int, int, int | None]] = []

    def read(self, element: Element, kind: str) -> None:
        """Take in an `element`, whose sentences are of this `kind` unless it says otherwise."""
        tag = tag_of(element)
        if tag == "listBibl" or (tag == "table" and first_inside(element, "ref") is None):
            return
        stands_apart = tag in _BLOCKS or tag in _KINDS
        if stands_apart:
            self.end_paragraph(kind)
        if tag in _KINDS and not (kind == "figure" and tag == "note"):
            kind = tag
        is_heading = tag == "head" and kind in {"body", "back"}
        if is_heading or tag in {"abstract", "body", "back"}:
            heading = words_of(element) if is_heading else None
            self.sections.append((self._name, len(self.sections), element.get("n"), heading))
        if is_heading and first_inside(element, "ref") is None:
            return
        start = self._length
        self._add(element.text)
        for child in element:
            self.read(child, kind)
            self._add(child.tail)
        if tag == "ref" and element.get("type") == "bibr":
            self._mark(element.get("target", ""), min(start, self._length))
        if stands_apart:
            self.end_paragraph(kind)

    def _add(self, text: str | None) -> None:
        if text:
            self._pieces.append(text)
            self._length += len(text)

    def _mark(self, targets: str, start: int) -> None:
        slots = [slot for slot in map(int, SLOT.findall(targets)) if slot < self._slots]
        self._markers += [(start, self._length, slot) for slot in slots]
        if not slots:
            self._markers.append((start, self._length, None))

    def end_paragraph(self, kind: str) -> None:
        """Cut the paragraph so far into sentences of this `kind`."""
        text = "".join(self._pieces).replace("\n", " ").replace("\t", " ")
        # Last first, so that the next one can be popped.
        markers = sorted(self._markers, key=lambda marker: marker[0])[::-1]
        self._pieces = []
        self._length = 0
        self._markers = []
        if not markers and not text.strip():
            return
        if not self.sections:
            self.sections.append((self._name, 0, None, None))
        start = len(text) - len(text.lstrip())
        for stop in _sentence_ends(text, start):
            sentence = text[start:stop].rstrip()
            number = len(self.sentences)
            while markers and (markers[-1][0] < stop or stop == len(text)):
                first, last, slot = markers.pop()
                span = (max(0, min(place - start, len(sentence))) for place in (first, last))
                self.mentions.append((self._name, slot, number, *span))
            self.sentences.append((self._name, number, len(self.sections) - 1, kind, sentence))
            start = stop


def _sentence_ends(text: str, start: int) -> Iterator[int]:
    for stop in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        yield from range(start + _MAX_SENTENCE, stop, _MAX_SENTENCE)
        yield stop
        start = stop
