"""The figures that papers report on their own data, from `reported.toml` beside the results."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from citebench._support.toml import read_toml
from citebench.reports.pages.html import Block
from citebench.reports.pages.tables import Table

FILE = "reported.toml"
TITLE = "As reported by the papers"


class _Score(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task: str
    model: str
    data: str
    metric: str
    value: float
    source: str


class _Reported(BaseModel):
    model_config = ConfigDict(extra="forbid")

    figures: list[_Score]


def reported_blocks(root: Path) -> list[Block]:
    """A caveat and a table of the file in the folder `root`; nothing, if there is no such file."""
    if not (root / FILE).is_file():
        return []
    scores = read_toml(root / FILE, _Reported).figures
    rows = [[str(value) for value in dict(score).values()] for score in scores]
    return [
        "These were measured by others, on other data and under other protocols. "
        "They cannot be compared with the boards, and are not ranked.",
        Table([name.capitalize() for name in _Score.model_fields], rows),
    ]
