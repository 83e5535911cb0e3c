"""HTTP requests that are tried again while their fault may pass."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import requests

from citebench.errors import CitebenchError

Answer = TypeVar("Answer")
PASSING_FAULTS = frozenset({408, 429, 500, 502, 503, 504})
_LONGEST_PAUSE = 120


class WebError(CitebenchError):
    """What went wrong, to follow a server's name. A URL, reply or cause may quote a key, so it holds none."""

    def __init__(self, fault: str, status: int | None = None) -> None:
        super().__init__(fault)
        self.status = status


def request(
    method: str,
    url: str,
    read: Callable[[requests.Response], Answer],
    pauses: Sequence[float],
    *,
    passing: Callable[[requests.Response], bool] = lambda response: response.status_code in PASSING_FAULTS,
    timeout: float = 60,
    **arguments: Any,
) -> Answer:
    """What `read` makes of a successful response. There is one more try after each of the `pauses`."""
    for pause in (*pauses, None):
        asked = 0
        try:
            with requests.request(method, url, timeout=timeout, stream=True, **arguments) as response:
                if response.status_code == 200:
                    return read(response)
                fault, again = WebError(f"answered {response.status_code}", response.status_code), passing(response)
                asked = int(wait) if (wait := response.headers.get("Retry-After", "")).isdecimal() else 0
        except (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError):
            fault, again = WebError("could not be reached"), True
        except (requests.RequestException, ValueError) as error:
            fault, again = WebError(f"could not be asked ({type(error).__name__})"), False
        if pause is None or not again:
            break
        time.sleep(max(pause, min(asked, _LONGEST_PAUSE)))
    raise fault
