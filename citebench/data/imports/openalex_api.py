"""Downloads works from OpenAlex's API: one by its id, or all that match a filter, resumably."""

import gzip
import json
import os
import re
import time
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from requests import Response

from citebench._support.files import atomic
from citebench._support.progress import log, progress
from citebench._support.web import WebError, may_pass, request
from citebench.data.corpus.emails import json_without_emails
from citebench.errors import CitebenchError

Answer = TypeVar("Answer")
KEY_VARIABLE = "OPENALEX_API_KEY"
URL_VARIABLE = "CITEBENCH_OPENALEX_URL"
RETRY_PAUSES = (1.0, 2.0, 4.0, 8.0, 16.0)
PER_PAGE = 100
# OpenAlex allows 100 requests a second.
_LEAST_SECONDS = 0.02
_SECONDS_IN_HOUR = 3600
# Its guides give both for going over a limit.
_LIMITED = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.FORBIDDEN)
_MOST_REDIRECTS = 5
_WORK_ID = re.compile(r"(?i)(?:^|/)(W\d+)(?:$|\?)")
_RESUME = "What has come so far is kept, and the same command goes on from there."


def download(api_filter: str, folder: Path) -> None:
    """Make `folder` hold every page of the works that match `api_filter`.

    The last page there holds the cursor, so no other state is kept.
    """
    pages = sorted(folder.glob("[!.]*.json.gz"))
    number = len(pages)
    cursor: str | None = "*"
    if pages:
        log.info("Resuming after %d pages", number)
        cursor = _next_cursor(json.loads(gzip.decompress(pages[-1].read_bytes())))
    client = Client()
    with progress("Downloading works", None, number * PER_PAGE) as bar:
        while cursor:
            page = client.page(api_filter, cursor)
            with atomic(folder / f"{number:07}.json.gz") as scratch:
                scratch.write_bytes(gzip.compress(json.dumps(page).encode(), compresslevel=1))
            if not number:
                log.info("OpenAlex has %s works for this filter", page["meta"].get("count"))
            cursor = _next_cursor(page)
            number += 1
            bar.advance(len(page["results"]))


def _next_cursor(page: dict[str, Any]) -> str | None:
    return page["meta"].get("next_cursor") if page["results"] else None


class Client:
    """Asks for works within the limits of OpenAlex, and keeps the key out of all that it gives."""

    def __init__(self) -> None:
        self._url = f"{os.environ.get(URL_VARIABLE, 'https://api.openalex.org').rstrip('/')}/works"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._is_spent = False
        self._seconds_to_renewal: float | None = None
        self._last_asked = 0.0
        self._moved_to = ""
        if not self._key:
            log.warning(
                "Warning: without a key in %s, OpenAlex allows a tenth of its free daily budget.",
                KEY_VARIABLE,
            )

    def page(self, api_filter: str, cursor: str) -> dict[str, Any]:
        """The page at a `cursor` of the works that match `api_filter`."""
        if self._is_spent:
            raise self._spent_budget()
        query = {"filter": api_filter, "per_page": str(PER_PAGE), "cursor": cursor}
        try:
            page = self._get(self._url, query, self._read_page)
        except WebError as fault:
            raise self._explained(fault) from None
        if _next_cursor(page) == cursor:
            raise CitebenchError(
                "OpenAlex sent back the cursor that it was given, so the pages would never end."
            )
        return page

    def all_works(self, api_filter: str) -> list[dict[str, Any]]:
        """The works that match an `api_filter` that few do. No call is spent on an empty page."""
        works: list[dict[str, Any]] = []
        cursor: str | None = "*"
        while cursor:
            page = self.page(api_filter, cursor)
            works += page["results"]
            cursor = None if len(works) == page["meta"].get("count") else _next_cursor(page)
        return works

    def work(self, paper_id: str) -> dict[str, Any] | None:
        """The work with this `paper_id`, or that it was merged into; None if there is none."""
        for _ in range(_MOST_REDIRECTS):
            try:
                return self._get(f"{self._url}/{quote(paper_id, safe=':')}", {}, self._read_work)
            except WebError as fault:
                if fault.status == HTTPStatus.NOT_FOUND:
                    return None
                # Only the id is taken from a redirect, so that the key never goes to another host.
                if not (fault.status and (merged := _WORK_ID.search(self._moved_to))):
                    raise self._explained(fault) from None
                paper_id = merged[1]
        return None

    def _get(self, url: str, query: dict[str, str], read: Callable[[Response], Answer]) -> Answer:
        time.sleep(max(0.0, self._last_asked + _LEAST_SECONDS - time.monotonic()))
        self._last_asked = time.monotonic()
        return request(
            "GET",
            url,
            read,
            RETRY_PAUSES,
            passing=self._may_pass,
            secret=self._key,
            params=query | {"api_key": self._key or None},
            allow_redirects=False,
        )

    def _read_page(self, response: Response) -> dict[str, Any]:
        page = self._decoded(response)
        match page:
            case {"meta": dict(), "results": list(works)} if all(map(_is_work, works)):
                return page
        raise WebError("sent something that is no page of works")

    def _read_work(self, response: Response) -> dict[str, Any]:
        work = self._decoded(response)
        if not _is_work(work):
            raise WebError("sent something that is no work")
        return work

    def _decoded(self, response: Response) -> Any:
        self._note_budget(response)
        # An answer may quote the request.
        content = re.sub(rb"(api_key(?:=|%3D))[^&\"\\\s]+", rb"\1", response.content)
        try:
            # Answers wait on the disk, and their raw affiliations often end in an address.
            return json_without_emails(json.loads(content))
        except (ValueError, RecursionError):
            return None

    def _may_pass(self, response: Response) -> bool:
        self._moved_to = response.headers["Location"] if response.is_redirect else ""
        if response.status_code not in _LIMITED:
            return may_pass(response)
        self._note_budget(response)
        return not self._is_spent

    def _note_budget(self, response: Response) -> None:
        daily = _number(response, "X-RateLimit-Remaining")
        # A prepaid key draws on this once the day's budget is used.
        prepaid = _number(response, "X-RateLimit-Onetime-Remaining") or 0
        self._is_spent = daily is not None and daily <= 0 and prepaid <= 0
        self._seconds_to_renewal = _number(response, "X-RateLimit-Reset")

    def _explained(self, fault: WebError) -> CitebenchError:
        if self._is_spent and fault.status in _LIMITED:
            return self._spent_budget()
        if fault.status == HTTPStatus.BAD_REQUEST:
            return CitebenchError(f"OpenAlex {fault}, and so refused the filter: {fault.reason}")
        if fault.status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
            return CitebenchError(f"OpenAlex {fault}. Check {KEY_VARIABLE}.")
        return CitebenchError(f"OpenAlex {fault}. {_RESUME}")

    def _spent_budget(self) -> CitebenchError:
        wait = ""
        if self._seconds_to_renewal is not None:
            wait = f" in {self._seconds_to_renewal / _SECONDS_IN_HOUR:.1f} hours"
        return CitebenchError(
            f"Today's budget at OpenAlex is spent. It is renewed{wait}, at midnight UTC. {_RESUME}"
        )


def _number(response: Response, header: str) -> float | None:
    try:
        return float(response.headers[header])
    except (KeyError, ValueError):
        return None


def _is_work(record: object) -> bool:
    return isinstance(record, dict) and bool(_WORK_ID.search(str(record.get("id"))))
