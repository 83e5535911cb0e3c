"""The DOIs, PMIDs and OpenAlex ids in plain text: a list of them, or a pasted bibliography."""

import html
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from citebench.data.formats import files
from citebench.data.formats.batch import Batch, Chunks, Reading
from citebench.errors import CitebenchError

NAME = "ids"
# Word processors and web pages put these into a DOI, where they cannot be seen.
_TYPOGRAPHY = str.maketrans("\u2010\u2011\u2012\u2013\u2212", "-----", "\u00ad\u200b\u2060\ufeff")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|#\d{1,5});")
_DOI_START = re.compile(r"(?<![\d.])10\.\d{4,9}(?:/|%2[Ff])")
_BEFORE_THE_NEXT_ID = re.compile(
    r"""(?i)[,;|][\["'(]{0,2}(?=10\.\d{4,9}/|doi:|https?:|pmid|W\d{5})|\]\((?=http)|(?<=["'}])[,>]|</"""
)
_ADDRESS = re.compile(r"(?i)https?://|www\.|doi\.org/")
# What a publisher's address has after the DOI.
_VIEW = re.compile(r"(?i)(?:/(?:abstract|e?pdf|full|html|meta)|\.pdf|/)?(?:[?#].+)?$")
_CLOSING = {")": "(", "]": "[", "}": "{", ">": "<"}
_PUNCTUATION = ".,;:|\"'`*\u2019\u201d"
_LONGEST_DOI = 250
_LONGEST_WORD = 2000
_NAMED_PMID = re.compile(
    r"(?i)(?:\bPMID[\s:=-]{0,3}|pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/)0*([1-9]\d{0,8})\b"
)
_NAMED_WORK = re.compile(r"(?i)openalex\.org/(?:works/)?W(\d{1,12})\b")
_LIST_MARK = re.compile(r"^(?:\d{1,6}[.)]|\[\d{1,6}\]|[-*\u2022])\s+")
_BETWEEN_ITEMS = re.compile(r"""[\s,;|"'\[\]]+""")
_BARE_WORK = re.compile(r"(?i)W(\d{1,12})")
_NUMBER = re.compile(r"0*([1-9]\d{0,8})(?:\.0)?")
_IN_THOUSANDS = re.compile(r"\d{1,2}(?:[,. '\u00a0]\d{3}){2}")
# A shorter number is more likely a year, a page or the number of a row.
_SHORTEST_PMID = 5
# Many DOIs end like 3.0.CO;2-Y.
_DOI_AND_CELL = re.compile(r"(10\.\d{4,9}/[^\s,]{1,250}?)(?:,|;(?!2-))")
_FEWEST_ROWS = 3
_HEADINGS = {"doi", "dois", "pmid", "pmids", "id", "ids", "openalex", "work", "references"}


def chunks(paths: Sequence[Path], reading: Reading) -> Chunks:
    """A batch for each of the files in `paths`, with ids and nothing else. `reading` is unused.

    A line without an id stands there as it is, so that the user can be told of it.
    """
    for path in files.files_in(paths, files.is_data):
        with files.reading(path), files.open_file(path) as file:
            lines = [(line, ids_in(line)) for line in _items(file.read())]
        if not any(ids for _, ids in lines):
            raise CitebenchError(f"{path} holds no DOI, PMID or id of OpenAlex.")
        papers = pl.DataFrame({"id": [each for line, ids in lines for each in ids or [line]]})
        remark = "A list of ids names papers, but says nothing of their citations."
        yield Batch(papers.with_columns(year=pl.lit(None, pl.Int32)), remarks=[remark])


def has_ids(text: str) -> bool:
    """Whether a `text` names any paper."""
    return any(map(ids_in, _items(text)))


def ids_in(line: str) -> list[str]:
    """The distinct ids in one `line`, each as a DOI in lower case, `pmid:123` or `W123`."""
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), line.translate(_TYPOGRAPHY))
    ids, other_words = [], []
    for word in _BEFORE_THE_NEXT_ID.sub(" ", _LIST_MARK.sub("", text)).split():
        if doi := _doi_in(word):
            ids.append(doi)
        else:
            other_words.append(word)
    rest = " ".join(other_words)
    ids += [f"pmid:{number}" for number in _NAMED_PMID.findall(rest)]
    ids += [f"W{number}" for number in _NAMED_WORK.findall(rest)]
    return list(dict.fromkeys([*ids, *_bare_ids(rest, beside_others=bool(ids))]))


def _doi_in(word: str) -> str | None:
    """The DOI in a `word`, in lower case and without its address or the punctuation around it."""
    if not (start := _DOI_START.search(word)) or len(word) > _LONGEST_WORD:
        return None
    before, suffix = word[: start.start()], _trimmed(word[start.end() :].replace("\\_", "_"))
    if "?" in before:  # the DOI is a value in a query
        suffix = suffix.partition("&")[0]
    if _ADDRESS.search(before):
        suffix = unquote(_VIEW.sub("", suffix, count=1))
    doi = f"{unquote(start[0])}{suffix}".strip().lower()
    return doi if suffix and doi.isprintable() and len(doi) <= _LONGEST_DOI else None


def _trimmed(suffix: str) -> str:
    """Brackets that open within a DOI are part of it."""
    while True:
        suffix = suffix.rstrip(_PUNCTUATION)
        last = suffix[-1:]
        if last not in _CLOSING or suffix.count(_CLOSING[last]) >= suffix.count(last):
            return suffix
        suffix = suffix[:-1]


def _bare_ids(text: str, *, beside_others: bool) -> list[str]:
    """Numbers and W123 are ids only in `text` that has nothing else: in prose they are pages."""
    if _IN_THOUSANDS.fullmatch(text):
        text = re.sub(r"\D", "", text)
    ids = []
    for item in filter(None, _BETWEEN_ITEMS.split(text)):
        if work := _BARE_WORK.fullmatch(item):
            ids.append(f"W{work[1]}")
        elif not (number := _NUMBER.fullmatch(item)):
            return []
        # Beside another id, a number may be a further cell of its row, such as a count.
        elif len(number[1]) >= _SHORTEST_PMID and not beside_others:
            ids.append(f"pmid:{number[1]}")
    return ids


def _items(text: str) -> list[str]:
    """The lines of a `text`, but for empty ones, headings and `#` comments."""
    lines = [line for line in map(str.strip, text.splitlines()) if not _is_no_item(line)]
    # Few DOIs hold a comma. Where all seem to, the file is a table without a header.
    if len(lines) >= _FEWEST_ROWS and all(map(_DOI_AND_CELL.search, lines)):
        return [_DOI_AND_CELL.sub(r"\1 ", line) for line in lines]
    # In a list of nothing but numbers, even a short one is a PMID.
    return [f"pmid:{line}" for line in lines] if all(map(_NUMBER.fullmatch, lines)) else lines


def _is_no_item(line: str) -> bool:
    return line.startswith("#") or _HEADINGS.issuperset(re.findall(r"[^\W_]+", line.lower()))
