"""The commands that run models."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import citebench
from citebench.cli import options as o

app = o.commands()
_MODEL_HELP = "A model from `citebench list`, or path/to/file.py:Class."


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("Interrupted. The same command resumes the run.", err=True)
        raise typer.Exit(130) from None


@app.command()
def run(
    task: o.TaskName,
    model: Annotated[str, Option("--model", help=_MODEL_HELP)],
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
    out: Annotated[Path, Option(help="Where results are stored.")] = Path("results"),
    as_json: o.AsJson = False,
) -> None:
    """Fit a model, score it, and store the result. An interrupted run resumes."""
    years = {"test_year": test_year, "horizon": horizon, "last_full_year": last_full_year}
    with _resumable():
        result = citebench.run(
            task,
            model,
            data,
            seed=seed,
            settings=o.pairs(assignments),
            device=device,
            out=out,
            max_targets=max_targets,
            protocol=protocol,
            split=split,
            **years,
        )
    _print_result(result, as_json)


@app.command()
def score(
    predictions: Annotated[
        Path, Argument(help="A CSV or Parquet file with id, prediction, and step or slot where the task has them.")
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
    years = {"test_year": test_year, "horizon": horizon, "last_full_year": last_full_year}
    _print_result(
        citebench.score(task, predictions, data, max_targets=max_targets, protocol=protocol, split=split, **years),
        as_json,
    )


@app.command()
def predict(
    task: Annotated[str | None, Option(help="Default: impact.")] = None,
    model: Annotated[str | None, Option(help=f"{_MODEL_HELP} Default: citecast, citetrace or edr.")] = None,
    data: Annotated[str | None, Option(help=f"{o.DATA_HELP} Default: demo.")] = None,
    output: Annotated[Path | None, Option(help="Write the predictions here: .csv, .json or .parquet.")] = None,
    report: Annotated[Path | None, Option(help="Write a report here, as HTML.")] = None,
    group_by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also give totals for a column of your papers.")
    ] = None,
    papers: Annotated[Path | None, Option(help="A table of new papers, for cold-start.")] = None,
    horizon: Annotated[
        int | None, Option(help="How many years to forecast. Default: as many as can be backtested, up to 5.")
    ] = None,
    last_full_year: o.LastFullYear = None,
    max_targets: Annotated[
        int | None, Option(help="Train and backtest on at most this many papers of each cut.")
    ] = None,
    split: Annotated[
        str | None, Option(help="For source-tracing on a release: kdd-valid, kdd-test, valid or test.")
    ] = None,
    train: Annotated[
        str | None, Option(help="For source-tracing on your papers: the release to learn from. Default: pst.")
    ] = None,
    save: Annotated[Path | None, Option(help="Store the fitted model here.")] = None,
    load: Annotated[Path | None, Option(help="Use the fitted model from --save.")] = None,
    seed: o.Seed = 0,
    assignments: o.Assignments = None,
    device: o.Device = "auto",
) -> None:
    """Forecast your corpus's citations, rank your papers' references, or cluster your sentiments."""
    from citebench.cli.report import describe_blocks
    from citebench.forecasts.verb import totals_path

    with _resumable():
        made = citebench.predict(
            task,
            model,
            data,
            output=output,
            report=report,
            save=save,
            load=load,
            horizon=horizon,
            last_full_year=last_full_year,
            max_targets=max_targets,
            group_by=group_by,
            papers=papers,
            split=split,
            train=train,
            seed=seed,
            settings=o.pairs(assignments),
            device=device,
        )
    written = [output, output and made.totals is not None and totals_path(output), report, save]
    ending = [f"Wrote {path}" for path in written if path] or ["Nothing was written. --output FILE keeps every row."]
    typer.echo(describe_blocks([made.title, *made.summary, *([] if any(written) else made.details[:2]), *ending]))


@app.command()
def sweep(
    suite: Annotated[Path, Argument(help="A TOML file of runs.")] = Path("leaderboards/suite.toml"),
    jobs: Annotated[int, Option(help="How many runs at a time. They share the cores.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    threads: Annotated[
        int | None, Option(help="Threads for each run. Default: its share of the cores, or 1 on a cluster.")
    ] = None,
    device: o.Device = "auto",
    out: Annotated[
        Path | None, Option(help="Where results are stored. Default: the suite's `out`, or else results.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list the runs that are not current.")] = False,
) -> None:
    """Do the runs of a suite that are not current. Exits with 1 if any fails."""
    from citebench.cli.report import describe_sweep

    with _resumable():
        summary = citebench.sweep(
            suite, jobs=jobs, threads=threads, scheduler=scheduler, device=device, out=out, dry_run=dry_run
        )
    typer.echo(describe_sweep(summary))
    raise typer.Exit(1 if summary.failed else 0)


def _print_result(result: "citebench.Result", as_json: bool) -> None:
    from citebench.cli.report import describe_result

    typer.echo(result.model_dump_json() if as_json else describe_result(result))
