"""Results, data sets and summaries, as text for a terminal."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabulate import tabulate

from citebench.boards.labels import metric_name, setup
from citebench.pages.html import SIMULATED, Block, Heading, Items
from citebench.pages.tables import Table, plain
from citebench.runs import Result

if TYPE_CHECKING:
    from citebench.sweeps import Summary

_LONGEST_CELL = 70


def describe_result(result: Result) -> str:
    """What was run, its scores, and what a reader should know about them."""
    names = list(dict.fromkeys(name for values in result.metrics.values() for name in values))
    rows = [[part, *(values.get(name) for name in names)] for part, values in result.metrics.items()]
    table = tabulate(rows, ["", *map(metric_name, names)], floatfmt=".4f", intfmt=",", missingval="-")
    lines = [f"{result.model} on {result.task}, {result.data}: {setup(result)}", "", table, ""]
    lines += [SIMULATED] * result.simulated + result.remarks
    if result.pretrained:
        lines.append(f"Pretrained: {result.pretrained}")
    if result.reduced_budget:
        lines.append(f"Reduced budget: {result.reduced_budget}")
    if result.seconds:
        lines.append(f"Fit in {result.seconds['fit']:.1f} s, predicted in {result.seconds['predict']:.1f} s.")
    if result.predictions:
        files = {"Predictions": ".parquet", "Figure": ".svg", "Table": ".csv"}
        lines += [
            f"{name}: {path}"
            for name, suffix in files.items()
            if (path := Path(result.predictions).with_suffix(suffix)).exists()
        ]
    return "\n".join(lines).rstrip()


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
            ("Coverage", ", ".join(f"{name} {share:.0%}" for name, share in facts["coverage"].items())),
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
                "\n".join(years) or ("supported" if support["supported"] else f"not supported: {support['cause']}"),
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
    return "\n\n".join([*parts, "\n".join([SIMULATED] * facts["simulated"] + facts["remarks"])]).rstrip()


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
        *(f"Records dropped, {cause}: {count:,}" for cause, count in report["dropped_records"].items()),
        *(f"Broken record: {place}" for place in report["broken_records"]),
        *(f"Citations dropped, {cause}: {count:,}" for cause, count in citations.items() if count),
        *(f"Note, {cause}: {count:,}" for cause, count in report["notes"].items()),
        f"Counts: {counts}.",
        f"The last full year is {report['last_full_year']}; later years count as unfinished. "
        "--last-full-year changes that.",
        f"Stored as {report['path']}. Next: citebench data info {report['name']}",
    ]
    return "\n".join(lines)


def describe_sweep(summary: "Summary") -> str:
    lines = [
        *(f"To run: {name}" for name in summary.pending),
        *(f"Failed: {name}. {cause}" for name, cause in summary.failed.items()),
    ]
    pending = f", {len(summary.pending)} to run" * bool(summary.pending)
    simulated = [SIMULATED] * any(result.simulated for result in summary.ran + summary.current)
    return "\n".join(
        [
            *lines,
            *simulated,
            f"{len(summary.ran)} ran, {len(summary.current)} current and skipped, "
            f"{len(summary.failed)} failed{pending}.",
        ]
    )


def describe_blocks(blocks: Iterable[Block]) -> str:
    """All but the figures."""
    lines = []
    for block in blocks:
        match block:
            case Heading(text):
                lines += ["", plain(text)]
            case Items(items):
                lines += [f"- {plain(str(item))}" for item in items]
            case Table(headers):
                rows = [
                    [textwrap.shorten(cell.text, _LONGEST_CELL, placeholder="...") for cell in row]
                    for row in block.cells
                ]
                lines.append(Table(headers, rows).plain())
            case str():
                lines.append(plain(block))
    return "\n".join(lines)
