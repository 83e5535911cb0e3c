"""The commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import citebench
from citebench.errors import CitebenchError
from citebench.registry import registry


def _commands(summary: str) -> typer.Typer:
    # Plain help text: drawing it with rich would double the start-up time.
    return typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


app = _commands("A benchmark suite for citation research.")
data_app = _commands("Fetch and inspect data sets.")
app.add_typer(data_app, name="data")

DATA_HELP = "A data set's name, or a folder with papers.csv and citations.csv."
TaskName = Annotated[str, Option("--task", help="A task from `citebench list`.")]
DataName = Annotated[str, Option("--data", help=DATA_HELP)]
TestYear = Annotated[int | None, Option(help="The last year that the model sees. Default: the data set's.")]
Horizon = Annotated[int | None, Option(help="How many years to predict. Default: the data set's.")]
MaxTargets = Annotated[int | None, Option(help="Take a fixed sample of at most this many targets from each cut.")]
Protocol = Annotated[str, Option(help="strict (no look-ahead) or published (the paper's windows).")]
Split = Annotated[str, Option(help="test, or valid to develop without seeing test scores.")]
LastFullYear = Annotated[int | None, Option(help="The last year with complete citations.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(citebench.__version__)
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    for name, cause in registry().failures.items():
        typer.echo(f"Warning: plugin {name!r} failed to load and was skipped. {cause}", err=True)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the tasks, models, data sets and formats."""
    from citebench.cli.listing import describe_registry

    found = registry()
    typer.echo(json.dumps(asdict(found)) if as_json else describe_registry(found))


@app.command()
def run(
    task: TaskName,
    model: Annotated[str, Option("--model", help="A model from `citebench list`.")],
    data: DataName = "demo",
    seed: Annotated[int, Option(help="Seeds everything random in the model.")] = 0,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the model; repeatable.")
    ] = None,
    test_year: TestYear = None,
    horizon: Horizon = None,
    max_targets: MaxTargets = None,
    protocol: Protocol = "strict",
    split: Split = "test",
    last_full_year: LastFullYear = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    out: Annotated[Path, Option(help="Where results are stored.")] = Path("results"),
    as_json: AsJson = False,
) -> None:
    """Fit a model, score it, and store the result. An interrupted run resumes."""
    settings = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise CitebenchError(f"--set takes KEY=VALUE, not {assignment!r}.")
        settings[name.strip().replace("-", "_")] = value.strip()
    try:
        result = citebench.run(
            task,
            model,
            data,
            seed=seed,
            settings=settings,
            device=device,
            out=out,
            test_year=test_year,
            horizon=horizon,
            max_targets=max_targets,
            protocol=protocol,
            split=split,
            last_full_year=last_full_year,
        )
    except KeyboardInterrupt:
        typer.echo("Interrupted. The same command resumes the run.", err=True)
        raise typer.Exit(130) from None
    _print_result(result, as_json)


@app.command()
def score(
    predictions: Annotated[
        Path, Argument(help="A CSV or Parquet file with the columns id, prediction and, for sequence, step.")
    ],
    task: TaskName,
    data: DataName = "demo",
    test_year: TestYear = None,
    horizon: Horizon = None,
    max_targets: MaxTargets = None,
    protocol: Protocol = "strict",
    split: Split = "test",
    last_full_year: LastFullYear = None,
    as_json: AsJson = False,
) -> None:
    """Score a file of predictions."""
    result = citebench.score(
        task,
        predictions,
        data,
        test_year=test_year,
        horizon=horizon,
        max_targets=max_targets,
        protocol=protocol,
        split=split,
        last_full_year=last_full_year,
    )
    _print_result(result, as_json)


@app.command()
def leaderboard(
    folder: Annotated[Path | None, Argument(help="Stored results. Default: leaderboards, or else results.")] = None,
    check: Annotated[bool, Option("--check", help="Write nothing; fail if a page is stale.")] = False,
) -> None:
    """Generate the leaderboards from stored results."""
    for page in citebench.leaderboard(folder, check=check):
        typer.echo(page)


@data_app.command()
def fetch(names: Annotated[list[str], Argument(help="Data sets from `citebench list`.")]) -> None:
    """Download data sets into the cache, and check their hashes."""
    for name in names:
        typer.echo(f"{name}: {citebench.fetch(name)}")


@data_app.command()
def info(
    data: Annotated[str, Argument(help=DATA_HELP)], last_full_year: LastFullYear = None, as_json: AsJson = False
) -> None:
    """Describe a data set."""
    from citebench.cli.report import describe_data

    facts = citebench.info(data, last_full_year=last_full_year)
    typer.echo(json.dumps(facts) if as_json else describe_data(facts))


def _print_result(result: "citebench.Result", as_json: bool) -> None:
    from citebench.cli.report import describe_result

    typer.echo(result.model_dump_json() if as_json else describe_result(result))
