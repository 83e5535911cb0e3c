"""The exports that are plain tables under other names. `builtin_formats` has their signatures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Export:
    """How the table of a database differs from a user's own.

    Attributes
    ----------
    names
        What it calls our columns, where the usual names do not do. The first that a file has is
        taken. `times_cited` is a lifetime total, which only the report of an import sees, and
        `cited_by` lists the papers that cite one.
    without_references
        What to tell a user whose file has no references.
    reference
        The pattern of an id in a cell of references, if the cell holds more than ids.
    numbered
        Whether its ids are numbers, which pandas and spreadsheets may write as `9001.0`.
    """

    names: Mapping[str, Sequence[str]]
    without_references: str = ""
    reference: str | None = None
    numbered: bool = False


EXPORTS = {
    "lens": Export(
        {
            "id": ["Lens ID"],
            "authors": ["Author/s"],
            "fields": ["Fields of Study"],
            "times_cited": ["Citing Works Count"],
        },
        "In Lens, add the field References to the export.",
    ),
    "dimensions": Export(
        {
            "id": ["Publication ID"],
            "year": ["PubYear", "Publication date"],
            "venue": ["Source title", "Source title/Anthology title"],
            "affiliations": [
                "Research Organizations - standardized",
                "Authors Affiliations - Name of Research organization",
            ],
            "countries": [
                "Country of standardized research organization",
                "Country of Research organization",
                "Authors Affiliations - Country of Research organization",
            ],
            "keywords": ["MeSH terms"],
            "fields": ["Fields of Research (ANZSRC 2020)", "FOR (ANZSRC) Categories"],
            "references": ["Cited references"],
            "times_cited": ["Times cited"],
        },
        "In Dimensions, only the export for bibliometric mapping has references.",
        # A reference has ten parts between bars, of which the ninth is its id.
        reference=r"(?:^|[|;])\s*pub\.\d+",
    ),
    "icite": Export(
        {
            "id": ["PMID"],
            "references": ["References", "citedPmids"],
            "cited_by": ["Cited By", "citedByPmids"],
            "times_cited": ["citation_count", "Total Citations", "citedByPmidCount"],
        },
        numbered=True,
    ),
    "publish-or-perish": Export(
        {"venue": ["Source"]},
        "Publish or Perish exports only lifetime totals.",
    ),
    "ieee": Export(
        {"venue": ["Publication Title"]},
        "IEEE Xplore exports only lifetime totals.",
    ),
}
