"""The command that fits stored results again."""

from typing import Annotated

import typer
from typer import Argument, Option

import citebench
from citebench.cli import options as o
from citebench.errors import FAILED

app = o.commands()


@app.command()
def rerun(
    records: Annotated[list[str], Argument(help="The JSON files of stored results.")],
    data: Annotated[
        list[str] | None, Option(help="The path of a data set that has no name; repeatable.")
    ] = None,
    device: o.Device = "auto",
    tolerance: Annotated[
        float, Option(help="How far the predictions may differ in all, as a share of their size.")
    ] = 0.05,
    score_tolerance: Annotated[
        float, Option(help="How far the ranking metric may differ, as a share of it.")
    ] = 0.01,
) -> None:
    """Fit stored results again, with the installed models. Exits with 1 if any differs too much."""
    with o.resumable():
        reruns = citebench.rerun(
            records,
            data=data or (),
            device=device,
            tolerance=tolerance,
            score_tolerance=score_tolerance,
        )
    for path, outcome in reruns.items():
        agreement = "close enough" if outcome.differences else "the same"
        typer.echo(f"{path}: {outcome.fault or f'The predictions are {agreement}.'}")
        for sentence in outcome.differences:
            typer.echo(f"    {sentence}")
    reproduced = sum(outcome.fault is None for outcome in reruns.values())
    typer.echo(f"{reproduced} of {len(reruns)} results are reproduced.")
    raise typer.Exit(0 if reproduced == len(reruns) else FAILED)
