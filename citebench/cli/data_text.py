"""Data sets and imports, as text for a terminal."""

from typing import Any

from tabulate import tabulate

from citebench.errors import count_of, first_few
from citebench.reports.pages.html import SIMULATED

_SIZES = ("papers", "citations", "references", "mentions", "sentences")
_CAUSES = {
    "unknown_id": "to or from papers outside the corpus",
    "self_citation": "of a paper by itself",
    "duplicate": "repeated",
}


def describe_data(facts: dict[str, Any]) -> str:
    """The `facts` of `citebench.info`, as text."""
    rows = [("Data set", facts["name"])]
    rows += [(name.capitalize(), f"{facts[name]:,}") for name in _SIZES if name in facts]
    if "by_year" in facts:
        shares = (f"{name} {share:.0%}" for name, share in facts["coverage"].items())
        rows += [
            ("Years", f"{facts['first_year']}-{facts['last_year']}"),
            ("Last full year", facts["last_full_year"]),
            ("Coverage", ", ".join(shares)),
            ("Further columns", ", ".join(facts["extra_columns"])),
        ]
    rows += [("Fingerprint", facts["fingerprint"]), ("Credit", facts["credit"])]
    rows += [(f"Task {task}", _support(support)) for task, support in facts["tasks"].items()]
    parts = [tabulate([row for row in rows if row[1]], tablefmt="plain", disable_numparse=True)]
    if facts.get("by_year"):
        parts.append(_table_by_year(facts["by_year"]))
    remarks = [SIMULATED, *facts["remarks"]] if facts["simulated"] else facts["remarks"]
    return "\n\n".join([*parts, "\n".join(remarks)]).rstrip()


def _support(support: dict[str, Any]) -> str:
    if not support["supported"]:
        return f"not supported: {support['cause']}"
    lines = [
        f"test years {first}-{last} at horizon {horizon}"
        for horizon, (first, last) in support["test_years"].items()
    ]
    return "\n".join(lines) or "supported"


def _table_by_year(by_year: list[dict[str, Any]]) -> str:
    rows = [list((row | {"year": str(row["year"])}).values()) for row in by_year]
    headers = [name.replace("_", " ") for name in by_year[0]]
    return tabulate(rows, headers, intfmt=",", missingval="unknown", disable_numparse=[0])


def describe_import(report: dict[str, Any]) -> str:
    """The `report` of `citebench.import_data`, as text."""
    opening = f"Imported {report['name']}: {count_of(report['papers'], 'paper')}"
    closing = f"Stored as {report['path']}. Next: citebench data info {report['name']}"
    if "citations" not in report:
        return "\n".join([*report["found"], f"{opening}.", closing])
    links = f", with {count_of(report['citations'], 'citation')} among them"
    if report["counted"] and not report["citations"]:
        links = ", with yearly counts"
    lines = [
        *report["found"],
        f"{opening} of {report['first_year']}-{report['last_year']}, "
        f"from {count_of(report['records'], 'record')}{links}.",
    ]
    for cause, count in report["dropped_records"].items():
        lines.append(f"Records dropped, {cause}: {count:,}")
    lines += _missing_papers(report)
    lines += [f"Broken record: {place}" for place in report["broken_records"]]
    for cause, count in report["dropped_citations"].items():
        if count:
            lines.append(f"Citations dropped, {_CAUSES[cause]}: {count:,}")
    lines += [f"Note, {cause}: {count:,}" for cause, count in report["notes"].items()]
    lines += [_which_counts(report), *report["remarks"]]
    lines.append(
        f"The last full year is {report['last_full_year']}; later years count as unfinished. "
        "--last-full-year changes that."
    )
    return "\n".join([*lines, closing])


def _missing_papers(report: dict[str, Any]) -> list[str]:
    """What a lookup could not fetch."""
    if not report.get("missing_file"):
        return []
    causes = {cause: papers for cause, papers in report["missing"].items() if papers}
    lines = [f"Missing, {cause}: {first_few(papers)}" for cause, papers in causes.items()]
    return [*lines, f"All missing papers are listed in {report['missing_file']}."]


def _which_counts(report: dict[str, Any]) -> str:
    if report["counted"]:
        first, last = report["counted"]
        return f"Counts: from outside the corpus, for {first}-{last}."
    if report["citations"]:
        return "Counts: citations among its own papers."
    return (
        "Counts: none, so no forecast is possible. There are no yearly counts, and all references "
        "point outside."
    )
