"""The commands under `data`."""

import json
import re
from datetime import MAXYEAR
from typing import Annotated

import typer
from typer import Argument, Option

import citebench
from citebench.cli import options as o
from citebench.errors import CitebenchError

app = o.commands("Fetch, import and inspect data sets.")
_YEARS = re.compile(r"\s*(\d{4})?\s*([-:\N{EN DASH}]|\.\.)?\s*(\d{4})?\s*")


@app.command()
def fetch(names: Annotated[list[str], Argument(help="Data sets from `citebench list`.")]) -> None:
    """Download data sets into the cache, check them, and mend what is damaged."""
    for name in names:
        typer.echo(f"{name}: {citebench.fetch(name)}")


@app.command("import")
def import_(
    name: Annotated[str, Argument(help="The name to give it.")],
    paths: Annotated[
        list[str] | None, Argument(help="Files or folders; gzip is read directly.")
    ] = None,
    format_name: Annotated[
        str | None,
        Option("--format", help="One from `citebench list`. Without it, the content decides."),
    ] = None,
    lookup: Annotated[
        bool,
        Option(
            "--lookup", help="Send the files' DOIs or other ids to OpenAlex, for yearly counts."
        ),
    ] = False,
    api_filter: Annotated[
        str | None,
        Option("--filter", help="Download the works that match this filter from OpenAlex's API."),
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(help="Keep this field of study; repeatable, and * stands for anything."),
    ] = None,
    venue: Annotated[list[str] | None, Option(help="Keep this venue; the same.")] = None,
    years: Annotated[
        str | None, Option(help="Keep papers of these years: 2000-2020, 2000- or -2020.")
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(help="Keep papers that have these: title,abstract,authors,venue,references."),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="OURS=YOURS", help="For tables: one of your columns, as in id=DOI; repeatable."
        ),
    ] = None,
    no_counts: Annotated[
        bool,
        Option(
            "--no-counts", help="Ignore yearly counts from outside, and count within the corpus."
        ),
    ] = False,
    skip_broken: Annotated[
        bool, Option("--skip-broken", help="Leave out broken records, and report them.")
    ] = False,
    trust: Annotated[
        bool,
        Option("--trust", help="Accept data that looks swapped, cumulative or incomplete."),
    ] = False,
    last_full_year: o.LastFullYear = None,
    as_json: o.AsJson = False,
) -> None:
    """Import a corpus, after which --data takes its name."""
    from citebench.cli.data_text import describe_import

    report = citebench.import_data(
        name,
        format_name,
        paths or (),
        lookup=lookup,
        api_filter=api_filter,
        fields=field or (),
        venues=venue or (),
        years=_years(years),
        require=[part.strip().lower() for each in require or () for part in each.split(",")],
        columns=o.pairs(column, "--column"),
        counts=not no_counts,
        skip_broken=skip_broken,
        last_full_year=last_full_year,
        trust=trust,
    )
    typer.echo(json.dumps(report) if as_json else describe_import(report))


@app.command()
def info(
    data: Annotated[str, Argument(help=o.DATA_HELP)],
    task: Annotated[str | None, Option(help="Read demo, or a path, as this task would.")] = None,
    last_full_year: o.LastFullYear = None,
    as_json: o.AsJson = False,
) -> None:
    """Describe a data set, and the tasks and years that it supports."""
    from citebench.cli.data_text import describe_data

    facts = citebench.info(data, task=task, last_full_year=last_full_year)
    typer.echo(json.dumps(facts) if as_json else describe_data(facts))


def _years(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = _YEARS.fullmatch(text)
    first, dash, last = found.groups() if found else (None, None, None)
    if first and not (dash or last):
        return int(first), int(first)
    if not (first or last):
        raise CitebenchError(f"--years takes 2000-2020, 2000-, -2020 or one year, not {text!r}.")
    return int(first or 0), int(last or MAXYEAR)
