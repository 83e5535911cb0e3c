"""The commands that read stored results."""

from typing import Annotated

import typer
from typer import Argument, Option

import citebench
from citebench.cli import options

app = options.commands()


@app.command()
def leaderboard(
    folder: options.ResultsFolder = None,
    check: Annotated[
        bool, Option("--check", help="Write nothing; fail if a page is stale.")
    ] = False,
    overwrite: options.Overwrite = False,
    readme: Annotated[
        str | None, Option(help="A Markdown file that gets the summary between its two marks.")
    ] = None,
) -> None:
    """Generate the boards and their overall rankings as Markdown, CSV, LaTeX and a site."""
    pages = citebench.leaderboard(folder, check=check, overwrite=overwrite, readme=readme)
    if check:
        typer.echo(f"All {len(pages)} files are current.")
        return
    for page in pages:
        if page.suffix == ".md" or page.name == "index.html":
            typer.echo(page)


@app.command()
def verify(
    folder: options.ResultsFolder = None,
    data: Annotated[
        list[str] | None, Option(help="The path of a data set that has no name; repeatable.")
    ] = None,
) -> None:
    """Score stored predictions again from the data. Exits with 1 if any result is wrong."""
    checked = citebench.verify(folder, data or ())
    faults = {path: fault for path, fault in checked.items() if fault}
    for path, fault in faults.items():
        typer.echo(f"{path}: {fault}")
    typer.echo(f"{len(checked) - len(faults)} of {len(checked)} results are verified.")
    raise typer.Exit(1 if faults else 0)


@app.command()
def compare(
    models: Annotated[list[str], Argument(help="Rows, named as on the boards.")],
    reference: Annotated[
        str | None, Option(help="The row that the others are tested against. Default: the first.")
    ] = None,
    format_name: Annotated[str, Option("--format", help="markdown, latex or csv.")] = "markdown",
    task: Annotated[str | None, Option(help="Only this task.")] = None,
    data: Annotated[list[str] | None, Option(help="Only this data set; repeatable.")] = None,
    protocol: options.Protocol = "strict",
    split: options.Split = "test",
    folders: Annotated[
        list[str] | None, Option("--results", "--out", help=f"{options.RESULTS_HELP} Repeatable.")
    ] = None,
    metric: Annotated[
        str | None, Option(help="Any metric of the task. Default: the one that ranks its boards.")
    ] = None,
    slice_name: Annotated[str, Option("--slice", help="The slice of the targets.")] = "total",
    figure: Annotated[str | None, Option(help="Draw a figure in this .pdf or .svg file.")] = None,
    figure_of: Annotated[
        str | None,
        Option(help="What it shows: age (the default), so-far (citations so far) or curves."),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Print a paper's tables: scores, differences, and a ranking across windows."""
    tables = citebench.compare(
        models,
        reference=reference,
        format=format_name,
        task=task,
        data=data or (),
        protocol=protocol,
        split=split,
        folder=folders,
        metric=metric,
        slice=slice_name,
        figure=figure,
        figure_of=figure_of,
        overwrite=overwrite,
    )
    typer.echo(tables)
