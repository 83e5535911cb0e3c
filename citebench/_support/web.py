"""HTTP requests that are tried again while their fault may pass."""

import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, TypeVar

from citebench.errors import CitebenchError

if TYPE_CHECKING:
    from requests import Response

Answer = TypeVar("Answer")
PASSING_FAULTS = frozenset({408, 429, 500, 502, 503, 504})
_LONGEST_PAUSE = 120
_LONGEST_REASON = 300
_BYTES_READ_OF_A_REASON = 1 << 16


class WebError(CitebenchError):
    """A request failed. The message, `fault`, is worded to follow a server's name.

    Attributes
    ----------
    status
        The HTTP status, if the server answered.
    reason
        The start of that answer, as one line, and without the request's secret.
    retry_after
        The seconds that the server asked to wait, or 0.
    """

    def __init__(
        self, fault: str, status: int | None = None, reason: str = "", retry_after: int = 0
    ) -> None:
        super().__init__(fault)
        self.status = status
        self.reason = reason
        self.retry_after = retry_after


def may_pass(response: "Response") -> bool:
    """Whether the status of a `response` is one that another try may not meet again."""
    return response.status_code in PASSING_FAULTS


def request(
    method: str,
    url: str,
    read: Callable[["Response"], Answer],
    pauses: Sequence[float],
    *,
    passing: Callable[["Response"], bool] = may_pass,
    timeout: float = 60,
    secret: str = "",
    **arguments: Any,
) -> Answer:
    """Send a request, and return what `read` makes of a successful response.

    Parameters
    ----------
    method, url, timeout, **arguments
        As for `requests.request`.
    pauses
        Seconds to wait before each further try, unless the server asks for longer.
    passing
        Whether a failed response is worth another try.
    secret
        A key in the request, which no error may quote.
    """
    import requests  # most commands send none, and start a tenth of a second sooner without it

    broken = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)
    for pause in (*pauses, None):
        try:
            with requests.request(
                method, url, timeout=timeout, stream=True, **arguments
            ) as response:
                if (status := response.status_code) == HTTPStatus.OK:
                    return read(response)
                again = passing(response)
                wait = response.headers.get("Retry-After", "")
                asked = int(wait) if wait.isdecimal() else 0
                fault = WebError(f"answered {status}", status, _reason(response, secret), asked)
        except broken:
            fault = WebError("could not be reached")
            again = True
        except (requests.RequestException, ValueError) as error:
            # The error's own text may quote the URL, and with it a key.
            fault = WebError(f"could not be asked ({type(error).__name__})")
            again = False
        if pause is None or not again:
            break
        time.sleep(max(pause, min(fault.retry_after, _LONGEST_PAUSE)))
    raise fault


def _reason(response: "Response", secret: str) -> str:
    text = next(response.iter_content(_BYTES_READ_OF_A_REASON), b"").decode(errors="replace")
    line = " ".join((text.replace(secret, "<key>") if secret else text).split())
    return "".join(filter(str.isprintable, line))[:_LONGEST_REASON]
