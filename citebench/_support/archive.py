"""The one layout of stored corpora, models and forecasters: a zip file with a JSON header."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from pydantic_core import to_json

from citebench._support.files import atomic
from citebench.errors import CitebenchError


@dataclass(frozen=True)
class Archive:
    """An open file: its members in `zip`, and the facts that are no files in `header`."""

    zip: ZipFile
    header: dict[str, Any]


@dataclass(frozen=True)
class ArchiveFormat:
    """One kind of stored file.

    Attributes
    ----------
    noun
        What messages call it, such as "saved model".
    header_name
        The member that holds the header. It tells the kinds apart.
    version
        The format that is written. A file of a later one is refused.
    """

    noun: str
    header_name: str
    version: int

    @contextmanager
    def writing(self, path: Path) -> Iterator[Archive]:
        """Yield an archive to fill, which replaces `path` only if the block succeeds."""
        with atomic(path) as scratch, ZipFile(scratch, "w") as members:
            archive = Archive(members, {"format": self.version})
            yield archive
            members.writestr(self.header_name, to_json(archive.header))

    @contextmanager
    def reading(self, path: Path, *faults: type[Exception]) -> Iterator[Archive]:
        """Yield the archive at `path`.

        Within the block, a missing or malformed entry is reported as damage, as are the `faults`.
        """
        if not path.is_file():
            raise CitebenchError(f"There is no file {path}.")
        damage: tuple[type[Exception], ...] = (BadZipFile, KeyError, TypeError, ValueError, *faults)
        try:
            with ZipFile(path) as members:
                header = json.loads(members.read(self.header_name))
                if header["format"] > self.version:
                    raise CitebenchError(
                        f"{path} was written by a newer citebench. Upgrade to open it."
                    )
                yield Archive(members, header)
        except damage as error:
            raise CitebenchError(f"{path} is damaged, or is not a {self.noun}: {error}") from error

    def recognises(self, path: Path) -> bool:
        """Whether the file at `path` is of this kind."""
        if not is_zipfile(path):
            return False
        with ZipFile(path) as members:
            return self.header_name in members.namelist()
