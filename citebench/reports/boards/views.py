"""What is shown of a board, in whatever format."""

from collections.abc import Callable
from math import ceil, floor, log10

import polars as pl

from citebench.metrics import LOWER_IS_BETTER
from citebench.registry import registry
from citebench.reports.boards.board import SIGNIFICANT, Board, Row
from citebench.reports.boards.labels import metric_name, setup
from citebench.reports.exhibits import exhibit_file
from citebench.reports.pages.calibration import predicted_against_true
from citebench.reports.pages.charts import Axis, Chart, line_chart
from citebench.reports.pages.html import Block, Figure, Heading, Items
from citebench.reports.pages.tables import Cell, Table
from citebench.runs.runner import task_type

_SIZES = {"n", "papers", "positives"}
_MOST_LINES = 16
_MOST_EXHIBIT_ROWS = 100


def protocol_warning(board: Board) -> list[Block]:
    warning = "The published protocol lets later years into training or validation. These are no forecasts."
    return [warning] if board.first.protocol == "published" else []


def board_blocks(
    board: Board, link: Callable[[str], str | None] = lambda model: None
) -> list[Block]:
    """The table with all that a reader needs beside it. `link` gives a model's page."""
    first = board.first
    counts = f" Counts: {first.data_facts['counts']}." if "counts" in first.data_facts else ""
    short = (
        f" {first.data_facts['too_short']:,} sequences were too short."
        if first.data_facts.get("too_short")
        else ""
    )
    facts = f"{first.metrics['total']['n']:,} predictions; task version {first.task_version}; data {first.fingerprint}."
    blocks: list[Block] = [
        Heading(setup(first).capitalize()),
        facts + counts + short,
        ranking(board, link),
        *_legend(board),
    ]
    if marks := [f"{row.name}: {mark}" for row in board.rows if (mark := explain_marks(row))]:
        blocks.append(Items(marks))
    if steps := [name for name in first.metrics if name.startswith("step_")]:
        lines = {
            row.name: [row.mean(step, "male") or 0 for step in steps]
            for row in board.rows[:_MOST_LINES]
        }
        chart = line_chart(Axis.named("Step", range(1, len(steps) + 1)), "MALE", lines)
        blocks.append(Figure("MALE by step", chart, f"figure-{first.comparison_key}.svg"))
    return blocks + _exhibits(board)


def ranking(board: Board, link: Callable[[str], str | None] = lambda model: None) -> Table:
    columns, metric = _columns(board), board.metric
    p_values = board.p_values(board.rows[0], board.rows[1:])
    rows = []
    for rank, row in enumerate(board.rows, 1):
        cells: dict[str, str | Cell] = {"#": str(rank)} if metric else {}
        cells["Model"] = Cell(f"{row.name} {row.marks}".strip(), link(row.first.model))
        if metric:
            cells[metric_name(metric)] = row.score()
        if interval := board.interval(row):
            cells["95% interval"] = "{:.3f} to {:.3f}".format(*interval)
            cells["Behind the leader?"] = _verdict(p_values.get(row))
        cells |= {
            name: _number(row.mean(*column), column[1])
            for name, column in columns.items()
            if column != ("total", metric)
        }
        cells |= {
            "Kind": row.first.model_kind,
            "Seeds": str(len(row.runs)),
            "Seconds": f"{row.seconds:,.1f}",
        }
        rows.append(cells | ({"Cuts": str(row.first.training_cuts)} if board.first.years else {}))
    return Table(list(rows[0]), [list(cells.values()) for cells in rows])


def numbers(board: Board) -> pl.DataFrame:
    """The same for a program to read: a column for each number."""
    p_values, rows = board.p_values(board.rows[0], board.rows[1:]), []
    for rank, row in enumerate(board.rows, 1):
        low, high = board.interval(row) or (None, None)
        rows.append(
            {
                "setup": setup(board.first),
                "rank": rank if board.metric else None,
                "model": row.name,
                "kind": row.first.model_kind,
            }
            | {
                name if part == "total" else f"{name}_{part}": row.mean(part, name)
                for part, name in _columns(board).values()
            }
            | {
                "spread": row.spread("total", board.metric or ""),
                "low": low,
                "high": high,
                "p_against_leader": p_values.get(row),
            }
            | {
                "seeds": len(row.runs),
                "cuts": row.first.training_cuts,
                "seconds": row.seconds,
                "trials": row.first.trials,
            }
            | {"reduced_budget": row.first.reduced_budget, "pretrained": row.first.pretrained}
        )
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(pl.col(pl.Float64).round(6))


def accuracy_against_time(board: Board) -> list[Block]:
    scores = [row.mean("total", board.metric or "") for row in board.rows]
    if not (known := [score for score in scores if score is not None]):
        return []
    times = [log10(max(row.seconds, 0.1)) for row in board.rows]
    powers = range(floor(min(times)), max(floor(min(times)) + 1, ceil(max(times))) + 1)
    chart = Chart(
        Axis("Seconds to fit and predict", {power: f"{10.0**power:,g}" for power in powers}),
        Axis.linear(metric_name(str(board.metric)), min(known), max(known)),
    )
    # The leader is drawn last, on top.
    for rank, (row, time, score) in reversed(
        list(enumerate(zip(board.rows, times, scores, strict=True), 1))
    ):
        if score is not None:
            chart.numbered_dot(
                (time, score), rank, row.name, 7 if row.first.model_kind == "baseline" else 0
            )
    return [
        Figure("Accuracy against time. The numbers are ranks, and baselines are grey.", chart.svg())
    ]


def calibration(row: Row, caption: str) -> list[Block]:
    """Predicted against true, where counts are predicted; of a sequence, at its last step."""
    if row.first.ranked_by != "male":
        return []
    table = (
        row.table.filter(pl.col("step") == pl.col("step").max())
        if "step" in row.table.columns
        else row.table
    )
    return [Figure(caption, predicted_against_true(table["prediction"], table["truth"]))]


def explain_marks(row: Row) -> str:
    run, marks = row.first, []
    if run.reduced_budget:
        marks.append(f"† Reduced budget: {run.reduced_budget}.")
    if run.pretrained:
        marks.append(f"‡ Uses the pretrained {run.pretrained}, which may have seen later years.")
    return " ".join(marks)


def _columns(board: Board) -> dict[str, tuple[str, str]]:
    """Every metric of the total that any row has, and the ranking metric of every slice, by heading."""
    totals = (
        name for row in board.rows for name in row.first.metrics["total"] if name not in _SIZES
    )
    columns = {metric_name(name): ("total", name) for name in totals}
    slices = [
        name
        for name, values in board.first.metrics.items()
        if name != "total" and board.metric in values
    ]
    return columns | {
        f"{metric_name(str(board.metric))} {name}": (name, str(board.metric)) for name in slices
    }


def _number(value: float | None, metric: str) -> str:
    return "" if value is None else f"{value:.3g}" if metric == "clusters" else f"{value:.4f}"


def _verdict(p_value: float | None) -> str:
    if p_value is None:
        return "leader"
    # Smaller values say only how many resamples there were.
    level = "p < 0.01" if p_value < 0.01 else f"p = {p_value:.2g}"
    return f"{'yes' if p_value < SIGNIFICANT else 'not clearly'}, {level}"


def _legend(board: Board) -> list[Block]:
    if board.metric is None:
        return [
            "This board is not ranked: each model is scored in a space of its own. The figures are means over seeds."
        ]
    direction = "lower" if board.metric in LOWER_IS_BETTER else "higher"
    notes: list[Block] = [
        f"Ranked by {metric_name(board.metric)} ({direction} is better); ± is the standard deviation over seeds. "
        "The interval and the paired test against the leader resample papers and seeds; p is Holm-corrected."
    ]
    for place, baseline in enumerate(board.rows):
        beaten = [row.name for row in board.rows[place:] if row.first.model_kind != "baseline"]
        if baseline.first.model_kind == "baseline" and beaten:
            notes.append(f"The baseline {baseline.name} beats {', '.join(beaten)}.")
    return notes


def _exhibits(board: Board) -> list[Block]:
    """Each row's figures. Their tables differ only in the clusters, so they become one."""
    if not any(spec.name == board.first.task for spec in registry().tasks) or board.metric:
        return []
    blocks: list[Block] = []
    tables: dict[str, pl.DataFrame] = {}
    for row in board.rows:
        for title, exhibit in task_type(board.first.task).exhibits(row.table).items():
            if not isinstance(exhibit, pl.DataFrame):
                blocks += [
                    Figure(
                        f"{title}: {row.name}, seed {row.first.seed}",
                        exhibit_file(exhibit)[1],
                        f"figure-{row.first.key}-{len(blocks)}.svg",
                    )
                ]
            else:
                own = exhibit.rename({"cluster": f"cluster: {row.name}"}, strict=False)
                tables[title] = tables.get(
                    title, exhibit.drop("cluster", strict=False)
                ).with_columns(own)
    for title, table in tables.items():
        blocks += [Heading(title), Table.of(table.head(_MOST_EXHIBIT_ROWS))]
    return blocks
