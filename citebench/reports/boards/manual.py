"""The passages of the manual that pages show.

They are written in docs/ and CONTRIBUTING.md, which are not installed with the package. So
`python docs/make_excerpts.py` copies them to the file that this module reads.
"""

from functools import cache
from importlib.resources import files

from pydantic import BaseModel


class Excerpts(BaseModel):
    """Most members hold a passage for each name.

    Attributes
    ----------
    metrics, slices, kinds, terms
        As plain text, each bundled metric and slice, each kind of model, and the glossary.
    tasks, data
        As HTML like the rest, what each bundled task and data set is.
    differences
        For each bundled model from a paper, the passages on how it differs, by heading.
    designs
        For each of citebench's own models, how it works.
    submitting
        How to submit a result.
    """

    tasks: dict[str, str]
    data: dict[str, str]
    metrics: dict[str, str]
    slices: dict[str, str]
    kinds: dict[str, str]
    terms: dict[str, str]
    differences: dict[str, dict[str, str]]
    designs: dict[str, str]
    submitting: str


@cache
def excerpts() -> Excerpts:
    """All the passages."""
    path = files("citebench.reports.boards") / "templates" / "excerpts.json"
    return Excerpts.model_validate_json(path.read_bytes())
