"""The figures that papers report on their own data, from `reported.toml` beside the results."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from citebench._support.toml import read_toml
from citebench.reports.pages.html import Block
from citebench.reports.pages.tables import Table

TITLE = "As reported by the papers"


class _Figure(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task: str
    model: str
    data: str
    metric: str
    value: float
    source: str


class _Reported(BaseModel):
    model_config = ConfigDict(extra="forbid")

    figures: list[_Figure]


def reported_blocks(root: Path) -> list[Block]:
    """Nothing, if there is no such file."""
    if not (path := root / "reported.toml").is_file():
        return []
    rows = [
        [str(value) for value in dict(figure).values()]
        for figure in read_toml(path, _Reported).figures
    ]
    return [
        "These were measured by others, on other data and under other protocols. "
        "They cannot be compared with the boards, and are not ranked.",
        Table([name.capitalize() for name in _Figure.model_fields], rows),
    ]
