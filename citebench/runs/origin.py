"""The repository and commit that an outside plugin was installed from."""

import json
import re
import sys
from importlib.metadata import Distribution, entry_points
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel

from citebench.errors import CitebenchError

_REMOTE_SCHEMES = {"https", "http", "ssh", "git"}
# A record may come from a stranger, so nothing in these can be an option or an escape for pip.
_PATH = r"\w[\w.~+-]*(/[\w~][\w.~+-]*)*"
_INSTALLABLE = {
    "url": rf"https://\w[\w.-]*(:\d+)?/~?{_PATH}/?",
    "commit": r"[0-9a-f]{40}|[0-9a-f]{64}",
    "subdirectory": rf"({_PATH}/?)?",
}


class Origin(BaseModel, frozen=True):
    """Where a plugin's code is kept.

    Attributes
    ----------
    url
        Its git repository, without a user name or password.
    commit
        The whole hash of the commit.
    subdirectory
        The folder with its `pyproject.toml`, unless that is the top one.
    """

    url: str
    commit: str
    subdirectory: str = ""

    def requirement(self) -> str:
        """The argument with which pip installs that commit over HTTPS, or else an error."""
        for name, pattern in _INSTALLABLE.items():
            if not re.fullmatch(pattern, value := getattr(self, name), re.ASCII):
                raise CitebenchError(
                    f"The plugin's {name} is {value!r:.200}. Only a whole commit hash at a plain "
                    "https:// address can be installed."
                )
        folder = f"#subdirectory={self.subdirectory}" if self.subdirectory else ""
        return f"git+{self.url}@{self.commit}{folder}"


def origin_of(model_type: type) -> Origin | None:
    """That of the plugin which installed the file of a `model_type`, if it came from a git server.

    A copy of the file that hides the installed one has no origin.
    """
    if not (file := getattr(sys.modules.get(model_type.__module__), "__file__", None)):
        return None
    for plugin in entry_points(group="citebench"):
        if plugin.dist and (origin := _recorded(plugin.dist)) and _has_file(plugin.dist, file):
            return origin
    return None


def _recorded(distribution: Distribution) -> Origin | None:
    """What the installer wrote down, as PEP 610 has it."""
    source = json.loads(distribution.read_text("direct_url.json") or "{}")
    if source.get("vcs_info", {}).get("vcs") != "git":
        return None
    address = urlsplit(source["url"])
    if address.scheme not in _REMOTE_SCHEMES:
        return None
    host = address.netloc.rpartition("@")[2]
    return Origin(
        url=f"{address.scheme}://{host}{address.path}",
        commit=source["vcs_info"]["commit_id"],
        subdirectory=source.get("subdirectory", ""),
    )


def _has_file(distribution: Distribution, file: str) -> bool:
    return Path(file).resolve() in {
        Path(own.locate()).resolve() for own in distribution.files or ()
    }
