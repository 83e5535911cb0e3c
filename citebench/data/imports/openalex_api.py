"""Downloads works from OpenAlex's API, a page at a time, and goes on where it stopped."""

import gzip
import json
import os
import time
from pathlib import Path
from typing import Any

from requests import Response

from citebench._support.files import atomic
from citebench._support.progress import log, progress
from citebench._support.web import PASSING_FAULTS, WebError, request
from citebench.errors import CitebenchError

KEY_VARIABLE, URL_VARIABLE = "OPENALEX_API_KEY", "CITEBENCH_OPENALEX_URL"
RETRY_PAUSES = (1.0, 2.0, 4.0, 8.0, 16.0)
_PER_PAGE = 100
# OpenAlex allows 100 requests a second.
_LEAST_SECONDS = 0.02
_RESUME = "The pages so far are kept, and the same command goes on from there."


def download(api_filter: str, folder: Path) -> None:
    """Make `folder` hold every page. The last page there holds the cursor, so no other state is kept."""
    pages = sorted(folder.glob("[!.]*.json.gz"))
    cursor = _next_cursor(json.loads(gzip.decompress(pages[-1].read_bytes()))) if pages else "*"
    client, number = _Client(api_filter), len(pages)
    if pages:
        log.info("Resuming after %d pages", number)
    with progress("Downloading works", None, number * _PER_PAGE) as bar:
        while cursor:
            content, page = client.page(cursor)
            if _next_cursor(page) == cursor:
                raise CitebenchError(
                    "OpenAlex sent back the cursor that it was given, so the pages would never end."
                )
            with atomic(folder / f"{number:07}.json.gz") as scratch:
                scratch.write_bytes(gzip.compress(content, 1))
            if not number:
                log.info("OpenAlex has %s works for this filter", page["meta"].get("count"))
            cursor, number = _next_cursor(page), number + 1
            bar.advance(len(page["results"]))


def _next_cursor(page: dict[str, Any]) -> str | None:
    return page["meta"].get("next_cursor") if page["results"] else None


class _Client:
    def __init__(self, api_filter: str) -> None:
        self._url = f"{os.environ.get(URL_VARIABLE, 'https://api.openalex.org').rstrip('/')}/works"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._query = {"filter": api_filter, "per_page": str(_PER_PAGE)} | (
            {"api_key": self._key} if self._key else {}
        )
        self._spent, self._reset, self._said, self._asked = False, "", "", 0.0
        if not self._key:
            log.warning(
                "Warning: without a key in %s, OpenAlex allows only a few pages a day.",
                KEY_VARIABLE,
            )

    def page(self, cursor: str) -> tuple[bytes, dict[str, Any]]:
        time.sleep(max(0.0, self._asked + _LEAST_SECONDS - time.monotonic()))
        self._asked, query = time.monotonic(), self._query | {"cursor": cursor}
        try:
            if not self._spent:
                return request(
                    "GET",
                    self._url,
                    self._read,
                    RETRY_PAUSES,
                    passing=self._passing,
                    params=query,
                    allow_redirects=False,
                )
        except WebError as fault:
            if not self._spent:
                advice = {
                    400: "Check --filter.",
                    401: f"Check {KEY_VARIABLE}.",
                    403: f"Check {KEY_VARIABLE}.",
                }
                raise CitebenchError(
                    f"OpenAlex {fault}{self._said}. {advice.get(fault.status or 0, _RESUME)}"
                ) from None
        hours = f" in {int(self._reset) / 3600:.1f} hours" if self._reset.isdecimal() else ""
        raise CitebenchError(
            f"Today's budget at OpenAlex is spent. It is renewed{hours}, at midnight UTC. {_RESUME}"
        )

    def _read(self, response: Response) -> tuple[bytes, dict[str, Any]]:
        self._note_budget(response)
        try:
            page = json.loads(response.content)
            _next_cursor(page)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise WebError("sent something that is no page of works") from None
        # A page may quote the request.
        return response.content.replace(f"api_key={self._key}".encode(), b"api_key="), page

    def _passing(self, response: Response) -> bool:
        limited = response.status_code in {403, 429}
        if limited:
            self._note_budget(response)
        said = " ".join(
            (response.text.replace(self._key, "<key>") if self._key else response.text).split()
        )
        self._said = f": {said[:300]}" if response.status_code == 400 else ""
        return not self._spent and (limited or response.status_code in PASSING_FAULTS)

    def _note_budget(self, response: Response) -> None:
        self._spent = response.headers.get("X-RateLimit-Remaining", "1").strip() in {"0", "0.0"}
        self._reset = response.headers.get("X-RateLimit-Reset", "")
