"""Progress bars, on stderr."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TextColumn, TimeElapsedColumn

log = logging.getLogger("citebench")
_LOG_EVERY_SECONDS = 30


class Bar:
    """One job's progress: a bar on a terminal, and an occasional log line elsewhere."""

    def __init__(self, display: Progress, title: str, total: int | None, done: int) -> None:
        self._display = display
        self._title = title
        self._total = total
        self._done = done
        self._task = display.add_task(title, total=total, completed=done, note="")
        self._logged = time.monotonic()

    def advance(self, amount: int = 1) -> None:
        self._done += amount
        self._display.advance(self._task, amount)
        if self._display.disable and time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self._logged = time.monotonic()
            log.info("%s: %d of %s", self._title, self._done, self._total or "?")

    def note(self, text: str) -> None:
        """Show a status, such as the latest validation error, beside the bar."""
        self._display.update(self._task, note=text)
        if self._display.disable:
            log.info("%s: %s", self._title, text)


@contextmanager
def progress(title: str, total: int | None, done: int = 0) -> Iterator[Bar]:
    """Within the block, show a bar with a `title`, for a `total` of which some is `done`."""
    console = Console(stderr=True)
    columns = (
        *Progress.get_default_columns(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[note]}"),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as display:
        yield Bar(display, title, total, done)
