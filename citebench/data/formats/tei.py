"""GROBID's TEI files: the one reader of references, mentions, sentences and sections."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
from lxml import etree

from citebench.data.corpus.documents import SCHEMAS, Documents
from citebench.errors import CitebenchError

MAX_BYTES = 20_000_000
MAX_REFERENCES = 10_000
# Longer runs of text, such as flattened tables, are cut, so that a mention's context stays small.
_MAX_SENTENCE = 2000
_ABBREVIATIONS = ("al", "e.g", "i.e", "cf", "vs", "Fig", "Eq", "Sec", "Tab", "Ref", "No")
_SENTENCE_END = re.compile(
    "[.?!]"
    + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS)
    + r"(?<!\b[A-Z]\.) +(?=[A-Z\[])"
)
_SLOT = re.compile(r"\bb(\d{1,9})\b")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_BLOCKS = {"div", "p", "s", "head", "figDesc", "item", "row"}
_KINDS = {"abstract", "body", "back", "figure", "note", "formula"}

Rows = dict[str, list[tuple[Any, ...]]]
Element = Any


def read_file(name: str, path: Path) -> Rows:
    """The rows of one paper."""
    if path.stat().st_size > MAX_BYTES:
        raise CitebenchError(
            f"{path} is larger than the {MAX_BYTES // 10**6} MB that a TEI file may have."
        )
    return parse(name, path.read_bytes(), str(path))


def parse(name: str, content: bytes, source: str) -> Rows:
    """The same from bytes. `source` names them in an error."""
    if not content.strip():
        raise CitebenchError(f"{source} is empty.")
    # libxml2 itself refuses nesting past 256 levels, and entities that multiply.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root: Element = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise CitebenchError(f"{source} cannot be read as XML: {error.msg}") from error
    if _tag(root) != "TEI":
        raise CitebenchError(
            f"{source} is no TEI file: it begins with <{_tag(root)}>. GROBID makes one from a PDF."
        )
    etree.strip_elements(root, etree.Entity, with_tail=False)
    references = _references(name, root, source)
    text = _Text(name, len(references))
    for part in (root.find("{*}teiHeader//{*}abstract"), root.find("{*}text")):
        if part is not None:
            text.read(part, "body")
    text.flush("body")
    paper = (
        name,
        _words(root.find("{*}teiHeader//{*}titleStmt/{*}title")),
        " ".join(row[-1] for row in text.sentences if row[-2] == "abstract") or None,
        _authors(root.find("{*}teiHeader//{*}biblStruct")),
        _year(root.find("{*}teiHeader"))
        or max((year for *_, year, _, _ in references if year), default=None),
    )
    return dict(
        zip(
            SCHEMAS,
            ([paper], references, text.sections, text.sentences, text.mentions),
            strict=True,
        )
    )


def collect(papers: Sequence[Rows]) -> Documents:
    """The tables of some papers."""
    tables: dict[str, Any] = {}
    for name, schema in SCHEMAS.items():
        columns = list(zip(*(row for paper in papers for row in paper[name]), strict=True))
        table = pl.DataFrame(
            columns, dict.fromkeys(schema, pl.String) | _plain(schema), orient="col"
        )
        lists = [
            pl.col(column).str.split(";").fill_null([])
            for column in schema.keys() - _plain(schema).keys()
        ]
        tables[name] = table.with_columns(lists)
    return Documents(**tables)


def _plain(schema: dict[str, pl.DataType]) -> dict[str, pl.DataType]:
    # Lists travel as joined text, which polars takes in far faster.
    return {name: kind for name, kind in schema.items() if not kind.is_nested()}


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _first(element: Element | None, tag: str) -> Element | None:
    return None if element is None else next(element.iter(f"{{*}}{tag}"), None)


def _words(element: Element | None) -> str | None:
    if element is None:
        return None
    return (
        " ".join(("".join(element.itertext()) if len(element) else element.text or "").split())
        or None
    )


def _year(element: Element | None) -> int | None:
    for found in () if element is None else element.iter("{*}date"):
        if (digits := re.match(r"\d{4}", found.get("when", ""))) and 1500 < int(
            digits[0]
        ) <= date.today().year + 1:
            return int(digits[0])
    return None


def _authors(entry: Element | None) -> str | None:
    """Each as first initial and surname, in lower case."""
    names = []
    for surname in () if entry is None else entry.iter("{*}surname"):
        person = surname.getparent()
        if surname.text and not str(getattr(person.getparent(), "tag", "")).endswith("editor"):
            initial = "" if person[0] is surname else (person[0].text or "")[:1]
            names.append(f"{initial} {surname.text}".replace(";", "").strip().lower())
    return ";".join(names) or None


def _references(name: str, root: Element, source: str) -> list[tuple[Any, ...]]:
    found, last_article = {}, -1
    for entry in root.iter("{*}biblStruct"):
        if (label := entry.get(_XML_ID)) is None:
            continue
        if not (number := _SLOT.fullmatch(label)) or int(number[1]) >= MAX_REFERENCES:
            raise CitebenchError(
                f"{source} has the reference {label[:40]!r}; expected b0 to b{MAX_REFERENCES - 1}."
            )
        article, whole = (
            _first(_first(entry, "analytic"), "title"),
            _words(_first(_first(entry, "monogr"), "title")),
        )
        title, slot = _words(article), int(number[1])
        if article is not None:  # even an empty one, as in the official code
            last_article = max(last_article, slot)
        found[slot] = (
            title or whole,
            bool(title),
            _authors(entry),
            _year(entry),
            whole if title else None,
        )
    if not found and root.find(".//{*}listBibl/{*}biblStruct") is not None:
        raise CitebenchError(
            f"{source} has references, but none with an xml:id such as b0, which GROBID gives them."
        )
    untitled = (None, False, None, None, None)
    return [
        (name, slot, *found.get(slot, untitled), slot <= last_article)
        for slot in range(max(found, default=-1) + 1)
    ]


class _Text:
    """Walks the running text, and cuts it into sections and sentences."""

    def __init__(self, name: str, slots: int) -> None:
        self._name, self._slots = name, slots
        self.sections: list[tuple[Any, ...]] = []
        self.sentences: list[tuple[Any, ...]] = []
        self.mentions: list[tuple[Any, ...]] = []
        self._pieces: list[str] = []
        self._markers: list[tuple[int, int, int | None]] = []
        self._length = 0

    def read(self, element: Element, kind: str) -> None:
        tag = _tag(element)
        if tag == "listBibl" or (tag == "table" and _first(element, "ref") is None):
            return
        apart = tag in _BLOCKS or tag in _KINDS
        if apart:
            self.flush(kind)
        if tag in _KINDS and not (kind == "figure" and tag == "note"):
            kind = tag
        if tag in {"abstract", "body", "back"} or (tag == "head" and kind in {"body", "back"}):
            heading = _words(element) if tag == "head" else None
            self.sections.append((self._name, len(self.sections), element.get("n"), heading))
            if tag == "head" and _first(element, "ref") is None:
                return
        start = self._length
        self._add(element.text)
        for child in element:
            self.read(child, kind)
            self._add(child.tail)
        if tag == "ref" and element.get("type") == "bibr":
            slots: list[int | None] = [
                slot
                for slot in map(int, _SLOT.findall(element.get("target", "")))
                if slot < self._slots
            ]
            self._markers += [
                (min(start, self._length), self._length, slot) for slot in slots or [None]
            ]
        if apart:
            self.flush(kind)

    def _add(self, text: str | None) -> None:
        if text:
            self._pieces.append(text)
            self._length += len(text)

    def flush(self, kind: str) -> None:
        """End the paragraph."""
        text, markers = (
            "".join(self._pieces),
            sorted(self._markers, key=lambda marker: marker[0])[::-1],
        )
        self._pieces, self._markers, self._length = [], [], 0
        if not markers and not text.strip():
            return
        if not self.sections:
            self.sections.append((self._name, 0, None, None))
        start = len(text) - len(text.lstrip())
        for stop in _sentence_ends(text := text.replace("\n", " ").replace("\t", " "), start):
            sentence = text[start:stop].rstrip()
            while markers and (markers[-1][0] < stop or stop == len(text)):
                first, last, slot = markers.pop()
                span = (max(0, min(place - start, len(sentence))) for place in (first, last))
                self.mentions.append((self._name, slot, len(self.sentences), *span))
            self.sentences.append(
                (self._name, len(self.sentences), len(self.sections) - 1, kind, sentence)
            )
            start = stop


def _sentence_ends(text: str, start: int) -> Iterator[int]:
    for stop in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        yield from range(start + _MAX_SENTENCE, stop, _MAX_SENTENCE)
        yield (start := stop)
