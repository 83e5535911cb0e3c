"""Brings a model that citebench 0.1.0 saved, in format 1, up to the present format."""

import json
from pathlib import Path
from typing import Any


def learned_values(header: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The `Learned` values of a file of format 1, from its `header` and its files in `folder`.

    That format kept them among the notes, most of them under their present names.
    """
    details = header["notes"]["details"]
    values = dict(details)
    if "snapshots" in details:
        values["sampler"] = {
            "snapshots": header["settings"].get("snapshots"),
            "trained_snapshots": details["snapshots"],
            "fanout": details.get("fanout"),
        }
    if "outputs" in details:
        values["output_steps"] = details["outputs"]
    if "reference_year" in details and (ranking := folder / "ranking.json").is_file():
        values["ranked_venues"] = json.loads(ranking.read_bytes())
    return values
