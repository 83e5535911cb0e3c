"""Keeps the summary of the overall rankings current in a page that someone else writes."""

from pathlib import Path

from citebench._support.files import require_writable, write_text
from citebench.errors import CitebenchError

START = "<!-- citebench: start of the generated results -->"
END = "<!-- citebench: end of the generated results -->"


class Readme:
    """The Markdown file at `path`, which should have the `summary` between its two marks."""

    def __init__(self, path: Path, summary: str) -> None:
        self.path = path
        try:
            self._present = path.read_bytes().decode()
        except (OSError, UnicodeDecodeError) as error:
            raise CitebenchError(f"{path} is no UTF-8 text file that can be read.") from error
        before, _, rest = self._present.partition(START)
        _, end, after = rest.partition(END)
        if not end or self._present.count(START) > 1:
            raise CitebenchError(
                f"{path} needs the line {START} once, and after it the line {END}. "
                "The results are written between them."
            )
        line_end = "\r\n" if "\r\n" in self._present else "\n"
        between = f"\n\n{summary}\n\n".replace("\n", line_end)
        self._wanted = before + START + between + END + after

    @property
    def is_stale(self) -> bool:
        """Whether `update` would change the file."""
        return self._present != self._wanted

    def update(self) -> None:
        """Write the summary, and leave the rest of the file as it is."""
        if self.is_stale:
            target = self.path.resolve()  # a link stays a link
            require_writable(target.parent, target.name)
            write_text(target, self._wanted)
