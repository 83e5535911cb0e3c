"""The commands that run models."""

from typing import Annotated

import typer
from typer import Argument, Option

import citebench
from citebench.cli import options as o
from citebench.errors import FAILED

app = o.commands()


@app.command()
def run(
    task: o.TaskName,
    model: Annotated[str, Option("--model", help=o.MODEL_HELP)],
    data: o.DataName = "demo",
    seed: o.Seed = 0,
    assignments: o.Assignments = None,
    test_year: o.TestYear = None,
    horizon: o.Horizon = None,
    max_targets: o.MaxTargets = None,
    protocol: o.Protocol = "strict",
    split: o.Split = "test",
    last_full_year: o.LastFullYear = None,
    device: o.Device = "auto",
    out: Annotated[str, Option(metavar="FOLDER", help="Where results are stored.")] = "results",
    tracker: Annotated[
        str | None,
        Option(metavar="FILE.py:FUNCTION", help="Is told the values of the training as they come."),
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.AsJson = False,
) -> None:
    """Fit a model, score it, and store the result. An interrupted run resumes."""
    with o.resumable():
        result = citebench.run(
            task,
            model,
            data,
            seed=seed,
            settings=o.pairs(assignments),
            device=device,
            out=out,
            tracker=tracker,
            overwrite=overwrite,
            test_year=test_year,
            horizon=horizon,
            max_targets=max_targets,
            protocol=protocol,
            split=split,
            last_full_year=last_full_year,
        )
    _print_result(result, as_json)


@app.command()
def score(
    predictions: Annotated[
        str, Argument(help="A CSV or Parquet file with id, prediction, and any step or slot.")
    ],
    task: o.TaskName,
    data: o.DataName = "demo",
    test_year: o.TestYear = None,
    horizon: o.Horizon = None,
    max_targets: o.MaxTargets = None,
    protocol: o.Protocol = "strict",
    split: o.Split = "test",
    last_full_year: o.LastFullYear = None,
    as_json: o.AsJson = False,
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
def sweep(
    suite: Annotated[str, Argument(help="A TOML file of runs.")] = "leaderboards/suite.toml",
    jobs: Annotated[int, Option(help="How many runs at a time. They share the cores.")] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    threads: Annotated[
        int | None,
        Option(help="Threads for each run. Default: its share of the cores, or 1 on a cluster."),
    ] = None,
    device: o.Device = "auto",
    out: Annotated[
        str | None,
        Option(help="Where results are stored. Default: the suite's `out`, or else results."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only list the runs that are not current.")
    ] = False,
) -> None:
    """Do the runs of a suite that are not current. Exits with 1 if any fails."""
    from citebench.cli.result_text import describe_sweep

    with o.resumable():
        summary = citebench.sweep(
            suite,
            jobs=jobs,
            threads=threads,
            scheduler=scheduler,
            device=device,
            out=out,
            dry_run=dry_run,
        )
    typer.echo(describe_sweep(summary))
    raise typer.Exit(FAILED if summary.failed else 0)


def _print_result(result: "citebench.Result", as_json: bool) -> None:
    from citebench.cli.result_text import describe_result

    typer.echo(result.model_dump_json() if as_json else describe_result(result))
