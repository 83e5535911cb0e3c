"""Downloads works from OpenAlex's API, a page at a time, and goes on where it stopped."""

import gzip
import json
import os
import time
from http import HTTPStatus
from pathlib import Path
from typing import Any

from requests import Response

from citebench._support.files import atomic
from citebench._support.progress import log, progress
from citebench._support.web import WebError, may_pass, request
from citebench.errors import CitebenchError

KEY_VARIABLE = "OPENALEX_API_KEY"
URL_VARIABLE = "CITEBENCH_OPENALEX_URL"
RETRY_PAUSES = (1.0, 2.0, 4.0, 8.0, 16.0)
_PER_PAGE = 100
# OpenAlex allows 100 requests a second.
_LEAST_SECONDS = 0.02
_SECONDS_IN_HOUR = 3600
# Its guides give both for going over a limit.
_LIMITED = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.FORBIDDEN)
_RESUME = "The pages so far are kept, and the same command goes on from there."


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
    client = _Client(api_filter)
    with progress("Downloading works", None, number * _PER_PAGE) as bar:
        while cursor:
            content, page = client.page(cursor)
            if _next_cursor(page) == cursor:
                raise CitebenchError(
                    "OpenAlex sent back the cursor that it was given, so the pages would never end."
                )
            with atomic(folder / f"{number:07}.json.gz") as scratch:
                scratch.write_bytes(gzip.compress(content, compresslevel=1))
            if not number:
                log.info("OpenAlex has %s works for this filter", page["meta"].get("count"))
            cursor = _next_cursor(page)
            number += 1
            bar.advance(len(page["results"]))


def _next_cursor(page: dict[str, Any]) -> str | None:
    return page["meta"].get("next_cursor") if page["results"] else None


class _Client:
    """Asks for pages within the limits of OpenAlex, and keeps the key out of all that it gives."""

    def __init__(self, api_filter: str) -> None:
        self._url = f"{os.environ.get(URL_VARIABLE, 'https://api.openalex.org').rstrip('/')}/works"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._query = {"filter": api_filter, "per_page": str(_PER_PAGE)}
        self._is_spent = False
        self._seconds_to_renewal: float | None = None
        self._last_asked = 0.0
        if self._key:
            self._query["api_key"] = self._key
        else:
            log.warning(
                "Warning: without a key in %s, OpenAlex allows only a few pages a day.",
                KEY_VARIABLE,
            )

    def page(self, cursor: str) -> tuple[bytes, dict[str, Any]]:
        """The page at a `cursor`, as it came and decoded."""
        if self._is_spent:
            raise self._spent_budget()
        time.sleep(max(0.0, self._last_asked + _LEAST_SECONDS - time.monotonic()))
        self._last_asked = time.monotonic()
        try:
            return request(
                "GET",
                self._url,
                self._read,
                RETRY_PAUSES,
                passing=self._may_pass,
                secret=self._key,
                params=self._query | {"cursor": cursor},
                allow_redirects=False,
            )
        except WebError as fault:
            raise (self._spent_budget() if self._is_spent else _explained(fault)) from None

    def _read(self, response: Response) -> tuple[bytes, dict[str, Any]]:
        self._note_budget(response)
        try:
            page = json.loads(response.content)
            _next_cursor(page)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise WebError("sent something that is no page of works") from None
        # A page may quote the request.
        return response.content.replace(f"api_key={self._key}".encode(), b"api_key="), page

    def _may_pass(self, response: Response) -> bool:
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


def _explained(fault: WebError) -> CitebenchError:
    if fault.status == HTTPStatus.BAD_REQUEST:
        return CitebenchError(f"OpenAlex {fault}: {fault.reason}. Check --filter.")
    if fault.status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
        return CitebenchError(f"OpenAlex {fault}. Check {KEY_VARIABLE}.")
    return CitebenchError(f"OpenAlex {fault}. {_RESUME}")
