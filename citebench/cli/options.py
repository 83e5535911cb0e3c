"""What the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from citebench.errors import CitebenchError

DATA_HELP = "A registered or imported data set, or a path."
MODEL_HELP = "A model from `citebench list`, or path/to/file.py:Class."
Overwrite = Annotated[
    bool,
    Option("--overwrite", help="Replace files that citebench did not write, or that were edited."),
]
TaskName = Annotated[str, Option("--task", help="A task from `citebench list`.")]
DataName = Annotated[str, Option("--data", help=DATA_HELP)]
Seed = Annotated[int, Option(help="Seeds everything random in the model.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting of the model; repeatable."),
]
TestYear = Annotated[
    int | None, Option(help="The last year that the model sees. Default: the data set's.")
]
Horizon = Annotated[int | None, Option(help="How many years to predict. Default: the data set's.")]
MaxTargets = Annotated[
    int | None, Option(help="Take a fixed sample of at most this many targets from each cut.")
]
Protocol = Annotated[str, Option(help="strict (no look-ahead) or published (the paper's windows).")]
Split = Annotated[str, Option(help="test, or valid to develop without seeing test scores.")]
LastFullYear = Annotated[int | None, Option(help="The last year with complete citations.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
RESULTS_HELP = "Stored results. Default: leaderboards, or else results."
ResultsFolder = Annotated[Path | None, Argument(help=RESULTS_HELP)]


@contextmanager
def resumable() -> Iterator[None]:
    """Within it, Ctrl-C ends with a word on how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("Interrupted. The same command resumes the run.", err=True)
        raise typer.Exit(130) from None


def commands(summary: str = "") -> typer.Typer:
    # Plain help text: drawing it with rich would double the start-up time.
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def pairs(assignments: list[str] | None, option: str = "--set") -> dict[str, str]:
    values = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise CitebenchError(f"{option} takes KEY=VALUE, not {assignment!r}.")
        values[name.strip().replace("-", "_")] = value.strip()
    return values
