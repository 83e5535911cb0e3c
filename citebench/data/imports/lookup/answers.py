"""Asks OpenAlex for works by their ids, and keeps each answer so that a lookup can resume."""

import gzip
import json
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from citebench._support.files import atomic, digest
from citebench._support.progress import log, progress
from citebench.data.imports.lookup.ids import DOI, PMID, WORK, ids_of_work
from citebench.data.imports.openalex_api import PER_PAGE, Client

_FILTERS = {WORK: "ids.openalex", DOI: "doi", PMID: "ids.pmid"}
# In a filter, `, | + ! "` and a space are operators, and a word before a colon names a field.
_PLAIN_IN_A_FILTER = re.compile(r"(?:[0-9./_;<>()\[\]-]:*|[a-zW])+")
# A request may have 4,094 bytes, and needs the rest for the key and the cursor.
_LONGEST_FILTER = 3500
# Counts that were fetched far apart would end at different times.
_SECONDS_KEPT = 30 * 24 * 3600


@dataclass(frozen=True, order=True)
class Found:
    """A work with its lifetime `citations`, its `id`, and the `file` that holds it."""

    citations: int
    id: str
    file: Path


class Answers:
    """What OpenAlex has answered, in this run or in an earlier one that left it in a `folder`.

    Attributes
    ----------
    found
        The works for each id that was asked for. Some DOIs have several, and unknown ids none.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._client = Client()
        self._asked_alone: set[str] = set()
        self.found: dict[str, list[Found]] = {}
        for file in sorted(folder.glob("[!.]*.json.gz")):
            if time.time() - file.stat().st_mtime < _SECONDS_KEPT:
                self._note(json.loads(gzip.decompress(file.read_bytes())), file)
        if self.found:
            log.info("Resuming after %d ids", len(self.found))

    def ask(self, kind: str, ids: Sequence[str]) -> None:
        """Make `found` hold all these distinct `ids` of one `kind`."""
        new = [each for each in ids if each not in self.found]
        plain = [each for each in new if _PLAIN_IN_A_FILTER.fullmatch(_value(each))]
        with progress("Looking up works", len(plain)) as bar:
            for batch in _batches(plain):
                api_filter = f"{_FILTERS[kind]}:{'|'.join(map(_value, batch))}"
                self._keep(batch, self._client.all_works(api_filter), alone=False)
                bar.advance(len(batch))
        # A filter also misses merged works and those of the expansion corpus. These calls are free.
        missed = [each for each in ids if not (self.found.get(each) or each in self._asked_alone)]
        with progress("Looking up the others one by one", len(missed)) as bar:
            for each in missed:
                work = self._client.work(f"doi:{each}" if kind == DOI else each)
                self._keep([each], [work] if work else [], alone=True)
                bar.advance()

    def _keep(self, asked: list[str], works: list[dict[str, Any]], *, alone: bool) -> None:
        answer = {"asked": asked, "alone": alone, "results": works}
        file = self._folder / f"{digest([asked, alone])}.json.gz"
        with atomic(file) as scratch:
            scratch.write_bytes(gzip.compress(json.dumps(answer).encode(), compresslevel=1))
        self._note(answer, file)

    def _note(self, answer: dict[str, Any], file: Path) -> None:
        asked = set(answer["asked"])
        for each in asked:
            self.found.setdefault(each, [])
        if answer["alone"]:
            self._asked_alone |= asked
        for work in answer["results"]:
            found = Found(work.get("cited_by_count") or 0, work["id"], file)
            for each in asked if answer["alone"] else asked & ids_of_work(work):
                self.found[each].append(found)


def _value(paper_id: str) -> str:
    return paper_id.removeprefix("pmid:")


def _batches(ids: Sequence[str]) -> Iterator[list[str]]:
    """The `ids`, as many at a time as one filter takes."""
    batch: list[str] = []
    length = 0
    for each in ids:
        own_length = len(quote(f"{_value(each)}|", safe=""))
        if len(batch) == PER_PAGE or length + own_length > _LONGEST_FILTER:
            yield batch
            batch = []
            length = 0
        batch.append(each)
        length += own_length
    if batch:
        yield batch
