"""A server that answers as OpenAlex's documentation and source say that it does."""

import json
import re
from urllib.parse import parse_qsl, unquote, urlsplit

KEY = "a-secret-key"
MOST_VALUES = 100
LONGEST_REQUEST = 4094


class OpenAlex:
    """Answers with each of its `faults`, and then from its `works` while the key has calls left."""

    def __init__(self, works):
        self.works = works
        self.merged = {}
        self.queries = []
        self.singles = []
        self.faults = []
        self.budget = 100
        self.prepaid = 0

    def answer(self, path):
        address = urlsplit(path)
        query = dict(parse_qsl(address.query))
        single = unquote(address.path).removeprefix("/works").removeprefix("/")
        if single:
            self.singles.append(single)
        else:
            self.queries.append(query)
        status = self._status(query, is_free=bool(single))
        headers = {
            "X-RateLimit-Remaining": self.budget,
            "X-RateLimit-Onetime-Remaining": self.prepaid,
            "X-RateLimit-Reset": 7200,
        }
        body = None
        if status == 200 and single in self.merged:
            status = 301
            headers["Location"] = f"/elsewhere/{self.merged[single]}?{address.query}"
        elif status == 200 and single:
            body = next((work for work in self.works if single in ids_of(work)), None)
            status = 200 if body else 404
        elif status == 200:
            body = (
                self._page(query, path) if len(f"GET {path} HTTP/1.1") <= LONGEST_REQUEST else None
            )
            status = 200 if body else 400
        return status, headers, json.dumps(body or {"message": f"No good: {path}"}).encode()

    def _status(self, query, is_free):
        if self.faults:
            return self.faults.pop(0)
        if query.get("api_key") != KEY:
            return 401
        if is_free:
            return 200
        if self.budget:
            self.budget -= 1
        elif self.prepaid:
            self.prepaid -= 1
        else:
            return 429
        return 200

    def _page(self, query, path):
        works = [work for work in self.works if not work.get("is_xpac")]
        field, _, text = query["filter"].partition(":")
        opening = {"doi": "doi:", "ids.pmid": "pmid:", "ids.openalex": ""}.get(field)
        if opening is not None:
            values = {opening + value for value in text.split("|")}
            if len(values) > MOST_VALUES or re.search(r'[,+! "]|type:', text):
                return None
            works = [work for work in works if values & ids_of(work)]
        start = 0 if query["cursor"] == "*" else int(query["cursor"].removeprefix("at+"))
        results = works[start : start + int(query["per_page"])]
        cursor = f"at+{start + len(results)}" if results else None
        return {
            "meta": {"count": len(works), "next_cursor": cursor, "url": path},
            "results": results,
        }


def ids_of(work):
    pmid = work.get("ids", {}).get("pmid", "").rpartition("/")[2]
    doi = work.get("doi", "").removeprefix("https://doi.org/")
    return {work["id"].rpartition("/")[2], f"doi:{doi}", f"pmid:{pmid}"}
