"""Plain text that names papers: one id a line, or a bibliography with DOIs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from citebench.data.formats import files
from citebench.data.formats.batch import Batch, Chunks, Reading
from citebench.errors import CitebenchError

NAME = "ids"
_DOI = re.compile(r"\b10\.\d{4,9}(?:/|%2[fF])[^\s\"]+")
# Some DOIs hold commas and semicolons, so those part two only where the next one begins.
_BEFORE_A_DOI = re.compile(r"[,;|](?=(?:https?://(?:dx\.)?doi\.org/|doi:)?10\.\d{4,9}/)", re.I)
_WORK = re.compile(r"(?:openalex\.org/(?:works/)?|(?<![^\s,;\"]))(W\d{4,12})\b", re.IGNORECASE)
_PMID = re.compile(r"(?:\bPMID\W{0,3}|pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/)(\d{1,9})\b", re.I)
_ONLY_NUMBERS = re.compile(r"[\d\s,;\"]++")
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}
_PUNCTUATION = ".,;:'"


def chunks(paths: Sequence[Path], reading: Reading) -> Chunks:
    """A batch for each of the files in `paths`, with ids and nothing else. `reading` is unused."""
    for path in files.files_in(paths, files.is_data):
        with files.reading(path), files.open_file(path) as file:
            ids = ids_in(file.read())
        if not ids:
            raise CitebenchError(f"{path} holds no DOI, PMID or id of OpenAlex.")
        papers = pl.DataFrame({"id": ids}).with_columns(year=pl.lit(None, pl.Int32))
        remark = "A list of ids names papers, but says nothing of their citations."
        yield Batch(papers, remarks=[remark])


def has_ids(text: str) -> bool:
    """Whether a `text` names any paper."""
    return bool(ids_in(text))


def ids_in(text: str) -> list[str]:
    """The DOIs, ids of OpenAlex and PMIDs in a `text`. A PMID is written `pmid:123`.

    A line that has several kinds gives only the first of these, since they are of one paper. Bare
    numbers are PMIDs unless the text has prose, where they may be years or pages.
    """
    lines = [(line, list(_ids_of_line(line))) for line in text.splitlines() if line.strip()]
    is_list = all(ids or _ONLY_NUMBERS.fullmatch(line) for line, ids in lines)
    found = []
    for line, ids in lines:
        numbers = re.findall(r"\d+", line) if is_list and not ids else []
        found += ids or [f"pmid:{number}" for number in numbers]
    return found


def _ids_of_line(line: str) -> Iterator[str]:
    if dois := _DOI.findall(_BEFORE_A_DOI.sub(" ", line)):
        yield from (_without_punctuation(unquote(doi)) for doi in dois)
    elif works := _WORK.findall(line):
        yield from (f"https://openalex.org/{work.upper()}" for work in works)
    else:
        yield from (f"pmid:{number}" for number in _PMID.findall(line))


def _without_punctuation(doi: str) -> str:
    """A `doi` without what the sentence around it left at its end."""
    unopened = {end: doi.count(end) - doi.count(start) for end, start in _BRACKETS.items()}
    length = len(doi)
    while (last := doi[length - 1]) in _PUNCTUATION or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        length -= 1
    return doi[:length]
