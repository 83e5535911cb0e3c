"""The commands that read stored results."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import citebench
from citebench.cli import options as o

app = o.commands()


@app.command()
def leaderboard(
    folder: o.ResultsFolder = None,
    check: Annotated[
        bool, Option("--check", help="Write nothing; fail if a page is stale.")
    ] = False,
) -> None:
    """Generate the boards as Markdown, CSV, LaTeX and a site."""
    pages = citebench.leaderboard(folder, check=check)
    entrances = [page for page in pages if page.suffix == ".md" or page.name == "index.html"]
    typer.echo(f"All {len(pages)} files are current." if check else "\n".join(map(str, entrances)))


@app.command()
def verify(
    folder: o.ResultsFolder = None,
    data: Annotated[
        list[Path] | None, Option(help="The path of a data set that has no name; repeatable.")
    ] = None,
) -> None:
    """Score stored predictions again from the data. Exits with 1 if any result is wrong."""
    checked = citebench.verify(folder, data or ())
    faults = [f"{path}: {fault}" for path, fault in checked.items() if fault]
    typer.echo(
        "\n".join(
            [*faults, f"{len(checked) - len(faults)} of {len(checked)} results are verified."]
        )
    )
    raise typer.Exit(1 if faults else 0)


@app.command()
def compare(
    models: Annotated[list[str], Argument(help="Models, named as on the boards.")],
    reference: Annotated[
        str | None, Option(help="The model that the others are tested against. Default: the first.")
    ] = None,
    format_name: Annotated[str, Option("--format", help="markdown, latex or csv.")] = "markdown",
    task: Annotated[str | None, Option(help="Only this task.")] = None,
    data: Annotated[list[str] | None, Option(help="Only this data set; repeatable.")] = None,
    protocol: o.Protocol = "strict",
    split: o.Split = "test",
    folder: Annotated[Path | None, Option("--results", "--out", help=o.RESULTS_HELP)] = None,
) -> None:
    """Print a table for a paper, with data sets as columns."""
    typer.echo(
        citebench.compare(
            models,
            reference=reference,
            format=format_name,
            task=task,
            data=data or (),
            protocol=protocol,
            split=split,
            folder=folder,
        )
    )
