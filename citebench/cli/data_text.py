"""Data sets and imports, as text for a terminal."""

from typing import Any

from tabulate import tabulate

from citebench.reports.pages.html import SIMULATED


def describe_data(facts: dict[str, Any]) -> str:
    """The facts of `citebench.info`."""
    rows = [("Data set", facts["name"])]
    rows += [
        (name.capitalize(), f"{facts[name]:,}")
        for name in ("papers", "citations", "references", "mentions", "sentences")
        if name in facts
    ]
    if "by_year" in facts:
        rows += [
            ("Years", f"{facts['first_year']}-{facts['last_year']}"),
            ("Last full year", facts["last_full_year"]),
            (
                "Coverage",
                ", ".join(f"{name} {share:.0%}" for name, share in facts["coverage"].items()),
            ),
            ("Further columns", ", ".join(facts["extra_columns"])),
        ]
    rows += [("Fingerprint", facts["fingerprint"]), ("Credit", facts["credit"])]
    for task, support in facts["tasks"].items():
        years = [
            f"test years {first}-{last} at horizon {horizon}"
            for horizon, (first, last) in support.get("test_years", {}).items()
        ]
        rows.append(
            (
                f"Task {task}",
                "\n".join(years)
                or ("supported" if support["supported"] else f"not supported: {support['cause']}"),
            )
        )
    parts = [tabulate([row for row in rows if row[1]], tablefmt="plain", disable_numparse=True)]
    if by_year := facts.get("by_year"):
        numbers = [[str(row["year"]), *list(row.values())[1:]] for row in by_year]
        parts.append(
            tabulate(
                numbers,
                [name.replace("_", " ") for name in by_year[0]],
                intfmt=",",
                missingval="unknown",
                disable_numparse=[0],
            )
        )
    return "\n\n".join(
        [*parts, "\n".join([SIMULATED] * facts["simulated"] + facts["remarks"])]
    ).rstrip()


def describe_import(report: dict[str, Any]) -> str:
    """The report of `citebench.import_data`."""
    citations = dict(
        zip(
            ("to or from papers outside the corpus", "of a paper by itself", "repeated"),
            report["dropped_citations"].values(),
            strict=True,
        )
    )
    counts = (
        "from outside the corpus, for {}-{}".format(*report["counted"])
        if report["counted"]
        else "citations among its own papers"
    )
    lines = [
        f"Imported {report['name']}: {report['papers']:,} papers of {report['first_year']}-{report['last_year']}, "
        f"from {report['records']:,} records, with {report['citations']:,} citations among them.",
        *(
            f"Records dropped, {cause}: {count:,}"
            for cause, count in report["dropped_records"].items()
        ),
        *(f"Broken record: {place}" for place in report["broken_records"]),
        *(f"Citations dropped, {cause}: {count:,}" for cause, count in citations.items() if count),
        *(f"Note, {cause}: {count:,}" for cause, count in report["notes"].items()),
        f"Counts: {counts}.",
        f"The last full year is {report['last_full_year']}; later years count as unfinished. "
        "--last-full-year changes that.",
        f"Stored as {report['path']}. Next: citebench data info {report['name']}",
    ]
    return "\n".join(lines)
