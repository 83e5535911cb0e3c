"""The rule for files that a user asks for by name.

citebench replaces only what it recognises as its own earlier output of that kind. Anything else
takes `--overwrite`, and an input is never replaced.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from citebench._support.files import (
    atomic,
    cache_dir,
    content_hash,
    digest,
    require_writable,
    write_text,
)
from citebench._support.progress import log
from citebench.errors import CitebenchError


@dataclass(frozen=True)
class Output:
    """A file that a command is about to write.

    Attributes
    ----------
    kind
        What messages call it, such as "forecast" or "report".
    looks_like
        Whether a file's content is of that kind. It decides where the cache has no note of what
        was last written to `path`, as on another machine.
    """

    path: Path
    kind: str
    looks_like: Callable[[Path], bool]

    def is_own(self) -> bool:
        """Whether the present file is an earlier output of this kind, not edited since."""
        if self._note.is_file():
            return self._note.read_text(encoding="utf-8") == self._seal()
        return self.looks_like(self.path)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a scratch path that replaces the file if the block succeeds."""
        with atomic(self.path) as scratch:
            yield scratch
            if self.path.is_file() and not self._note.is_file() and self.looks_like(self.path):
                keep_copies(self.path.parent, [self.path.name])
        # Without the note, the file is still recognised by its content.
        with suppress(OSError, CitebenchError):
            write_text(self._note, self._seal())

    @property
    def _note(self) -> Path:
        return cache_dir() / "outputs" / digest(str(self.path.resolve()))

    def _seal(self) -> str:
        return f"{self.kind} {content_hash(self.path)}"


def keep_copies(folder: Path, names: Sequence[str]) -> None:
    """Copy the files of these `names` in a `folder` to the cache, before they are replaced.

    It is for files that are known only by their layout, which does not show an edit.
    """
    place = cache_dir() / "replaced" / digest([content_hash(folder / name) for name in names])
    for name in names:
        with atomic(place / name) as scratch:
            shutil.copyfile(folder / name, scratch)
    what = folder / names[0] if len(names) == 1 else f"{len(names)} files in {folder}"
    log.warning(f"Replacing {what}. In case it was edited, a copy is in {place}.")


def check_outputs(
    outputs: Iterable[Output], is_input: Callable[[Path], bool], *, overwrite: bool
) -> None:
    """Raise before any work is done if one of the `outputs` cannot or may not be written.

    `is_input` tells whether the command reads a path, or would read it if it existed.
    """
    earlier: list[Path] = []
    for output in outputs:
        path = output.path
        require_writable(path.parent, path.name)
        if is_input(path):
            raise CitebenchError(
                f"{path} is an input of this command, and is never replaced. "
                f"Choose another name for the {output.kind}."
            )
        if any(same_file(path, other) for other in earlier):
            raise CitebenchError(f"{path} is named for two outputs. Give each its own name.")
        if path.exists() and not path.is_file():
            raise CitebenchError(
                f"{path} is a folder or a device. Name a file for the {output.kind}."
            )
        if path.exists() and not (overwrite or output.is_own()):
            raise CitebenchError(
                f"{path} exists, and is not an unchanged {output.kind} that citebench wrote. "
                "Choose another name, or replace it with --overwrite."
            )
        earlier.append(path)


def same_file(first: Path, second: Path) -> bool:
    """Whether two paths lead to one file, through links or letter case too."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()
