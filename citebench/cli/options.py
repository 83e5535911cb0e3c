"""What the commands share.

Paths are taken as text, since a `Path` drops the dot that tells `./demo` from the name `demo`.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand, TyperOption

from citebench.errors import INTERRUPTED, CitebenchError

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
Out = Annotated[str, Option(metavar="FOLDER", help="Where results are stored.")]
Jobs = Annotated[int, Option(help="How many runs at a time. They share the cores.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Threads = Annotated[
    int | None,
    Option(help="Threads for each run. Default: its share of the cores, or 1 on a cluster."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
RESULTS_HELP = "Stored results. Default: leaderboards, or else results."
ResultsFolder = Annotated[str | None, Argument(help=RESULTS_HELP)]


@contextmanager
def resumable() -> Iterator[None]:
    """Within it, Ctrl-C ends with a word on how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("Interrupted. The same command resumes the run.", err=True)
        raise typer.Exit(INTERRUPTED) from None


class _Command(TyperCommand):
    """Refuses a second value for an option that takes one, where Typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, times in Counter(given).items():
            takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if takes_one and times > 1:
                raise CitebenchError(
                    f"{option.opts[0]} is given {times} times, but takes one value."
                )
        return super().parse_args(ctx, args)


class _Commands(typer.Typer):
    def command(self, *arguments: Any, **keywords: Any) -> Any:
        return super().command(*arguments, cls=_Command, **keywords)


def commands(summary: str = "") -> typer.Typer:
    """A group of commands, with a `summary` for its help."""
    # Plain help text: drawing it with rich would double the start-up time.
    return _Commands(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def pairs(assignments: list[str] | None, option: str = "--set") -> dict[str, str]:
    """The values of the `assignments` to an `option`, each written KEY=VALUE, by key."""
    values = {}
    for assignment in assignments or ():
        given, equals, value = assignment.partition("=")
        name = given.strip().replace("-", "_")
        if not equals:
            raise CitebenchError(f"{option} takes KEY=VALUE, not {assignment!r}.")
        if name in values:
            raise CitebenchError(f"{option} gives {name!r} twice. Give it one value.")
        values[name] = value.strip()
    return values
