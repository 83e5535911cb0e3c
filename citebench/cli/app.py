"""The command line's tree of commands."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

import citebench
from citebench.cli import boards, data, plugin, predicting, rerunning, running, sweeping
from citebench.cli.options import AsJson, commands
from citebench.registry import registry

app = commands("A benchmark suite for citation research.")
app.add_typer(running.app)
app.add_typer(sweeping.app)
app.add_typer(predicting.app)
app.add_typer(boards.app)
app.add_typer(rerunning.app)
app.add_typer(data.app, name="data")
app.add_typer(plugin.app, name="plugin")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(citebench.__version__)
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    for warning in registry().warnings():
        typer.echo(f"Warning: {warning}", err=True)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the tasks, models, data sets and formats."""
    from citebench._support.files import imported
    from citebench.cli.listing import describe_registry

    found, own = registry(), list(imported())
    typer.echo(
        json.dumps(asdict(found) | {"imported": own}) if as_json else describe_registry(found, own)
    )
