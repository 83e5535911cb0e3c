"""The verb `compare`."""

from collections.abc import Sequence
from pathlib import Path

from citebench._support.arguments import checked
from citebench._support.files import user_path
from citebench._support.outputs import check_outputs
from citebench.errors import CitebenchError, blame, unknown_name
from citebench.registry import label_of
from citebench.reports.boards.board import board_of
from citebench.reports.boards.comparison import tables
from citebench.reports.boards.comparison.columns import comparison_of
from citebench.reports.boards.comparison.figures import FIGURES
from citebench.reports.boards.comparison.selection import select_row
from citebench.reports.boards.rows import row_of
from citebench.reports.figures.files import figure_output, write_figure
from citebench.runs import Result
from citebench.runs.record import results_folder, stored_results

_FORMATS = {"markdown": tables.as_markdown, "latex": tables.as_latex, "csv": tables.as_csv}


@checked
def compare(
    models: Sequence[str],
    *,
    reference: str | None = None,
    format: str = "markdown",
    task: str | None = None,
    data: str | Sequence[str] = (),
    protocol: str = "strict",
    split: str = "test",
    folder: str | Path | Sequence[str | Path] | None = None,
    metric: str | None = None,
    slice: str = "total",
    figure: str | Path | None = None,
    figure_of: str | None = None,
    overwrite: bool = False,
) -> str:
    """The tables for a paper: scores, differences from a reference, and a ranking across windows.

    Parameters
    ----------
    models
        Rows, each named as on its board or by its variant. A model's name alone means its row
        with default settings or, where it has none, its tuned row.
    reference
        The row that the others are tested against. By default, the first.
    format
        `markdown`, `latex` or `csv`.
    task, data, protocol, split
        Only such results are compared. `data` is one name or several.
    folder
        One folder of results, or several. By default `leaderboards`, or else `results`.
    metric
        Any metric of the task, such as `rmsle`. By default, the one that its boards are ranked by.
    slice
        The slice of the targets to score, such as `fresh`.
    figure
        A `.pdf` or `.svg` file to draw a figure in.
    figure_of
        What the figure shows: the metric by `age`, which is the default, or by citations
        `so-far`; or the training `curves`.
    overwrite
        Also replace a file that is not an unchanged figure of this command.

    Returns
    -------
    The tables as text, with captions. As CSV they are one table of numbers.
    """
    if format not in _FORMATS:
        raise unknown_name("format", format, _FORMATS)
    if figure_of and figure_of not in FIGURES:
        raise unknown_name("figure", figure_of, FIGURES)
    if figure_of and not figure:
        raise CitebenchError("--figure-of needs --figure, the file to draw it in.")
    output = figure_output(user_path(figure)) if figure else None
    check_outputs([output] if output else [], lambda path: False, overwrite=overwrite)

    roots = _folders(folder)
    where = ", ".join(map(str, roots))
    results = [
        run
        for root in roots
        for run in stored_results(root).values()
        if (run.ranked_by or metric)
        and (run.protocol, run.split) == (protocol, split)
        and task in {None, run.task}
    ]
    results = _on_data([data] if isinstance(data, str) else data, results, where)
    runs_by_name, reference = _selected(models, reference, results, where)

    with blame(f"Comparing the results in {where} failed"):
        comparison = comparison_of(
            results, runs_by_name, reference, metric=metric, part=slice, prefer_complete=not task
        )
        text = _FORMATS[format](comparison)
        panels = FIGURES[figure_of or "age"](comparison) if output else None
    if output and panels:
        write_figure(panels, output)
    return text


def _folders(folder: str | Path | Sequence[str | Path] | None) -> list[Path]:
    if not folder:
        return [results_folder(None)]
    several = [folder] if isinstance(folder, str | Path) else folder
    return [user_path(each) for each in several]


def _on_data(names: Sequence[str], results: list[Result], where: str) -> list[Result]:
    if missing := sorted(set(names) - {run.data for run in results}):
        raise CitebenchError(f"There are no such results on {missing[0]!r} in {where}.")
    return [run for run in results if not names or run.data in names]


def _selected(
    models: Sequence[str], reference: str | None, results: list[Result], where: str
) -> tuple[dict[str, list[Result]], str]:
    """The runs of each row by its name, and the reference's name. A row is taken only once."""
    runs_by_name: dict[str, list[Result]] = {}
    first_names: dict[tuple[str, str], str] = {}
    names = []
    for asked in [label_of(name) for name in [*models, reference] if name]:
        runs = select_row(asked, results, where)
        places = [(board_of(run), row_of(run)) for run in runs]
        name = next((first_names[place] for place in places if place in first_names), asked)
        first_names |= dict.fromkeys(places, name)
        runs_by_name.setdefault(name, runs)
        names.append(name)
    if len(runs_by_name) < 2:
        raise CitebenchError("Name at least two models to compare.")
    return runs_by_name, names[-1] if reference else names[0]
