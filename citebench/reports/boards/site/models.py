"""The list of all models, and the page of each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from citebench.registry import registry
from citebench.reports.boards import figures, notes
from citebench.reports.boards.board import Board
from citebench.reports.boards.columns import name_cell
from citebench.reports.boards.labels import listed, score_as_text
from citebench.reports.boards.manual import excerpts
from citebench.reports.boards.overall import Ranking
from citebench.reports.boards.overall_views import score_of
from citebench.reports.boards.rows import Row, group
from citebench.reports.boards.site import addresses, commands
from citebench.reports.boards.site.controls import with_commands
from citebench.reports.pages.blocks import (
    Block,
    Command,
    Details,
    Heading,
    Links,
    Note,
    Prose,
    Terms,
)
from citebench.reports.pages.tables import Cell, Column, Table
from citebench.runs import Result

Placing = tuple[Board, Row]
_RESULTS_AT_FIRST = 12
# A phone has room for the row or its score, and only the row tells one line from the next.
_SCORE = [Column(title, group="Score", wide_screens=True) for title in ("Score", "Metric")]
# A record may come from a stranger, and an address of another kind could run a script.
_WEB_ADDRESS = re.compile(r"https?://\S+")


def index_page(by_model: Mapping[str, Sequence[Placing]]) -> list[Block]:
    """A line for each model. `by_model` has its rows, by its name."""
    rows: list[list[str | Cell]] = []
    kinds = []
    for name, placings in by_model.items():
        runs = _describing(placings)
        run = next(iter(runs.values()))
        model = name_cell(name, run, addresses.model_page)
        rows.append([model, run.model_kind, ", ".join(runs), run.model_summary, run.model_paper])
        kinds.append(run.model_kind)
    what = Column("What it is", group="Description", wide_screens=True)
    tasks = Column("Tasks", group="Tasks", wide_screens=True)
    headers: list[str | Column] = ["Model", "Kind", tasks, what, Column("Paper", group="Paper")]
    return [Table(headers, rows, search="Search models", filters={"Kind": kinds})]


def model_page(placings: Sequence[Placing], rankings: Sequence[Ranking]) -> list[Block]:
    """What a model is, where its `placings` put it in the `rankings`, and how to make them."""
    by_task = _describing(placings)
    run = next(iter(by_task.values()))
    return [
        *_identity(by_task),
        Links("Go to:", [Cell("Commands", "#commands"), Cell("Each board", "#boards")]),
        *map(Note, notes.own_designs([run])),
        *_overall(run.model, rankings),
        *_design(run),
        *_differences(run),
        Heading("Its rows, and how to reproduce them", anchor="commands"),
        commands.ABOUT,
        *(block for own in group(placings, _row_of_task).values() for block in _row(own)),
        Heading("On each board", anchor="boards"),
        _results(placings),
        *_calibration(placings),
    ]


def _describing(placings: Sequence[Placing]) -> dict[str, Result]:
    """For each task, the run that says most of the model."""
    runs = group((_with_paper(row.first) for _, row in placings), lambda run: run.task)
    return {
        task: max(own, key=lambda run: (bool(run.model_paper), run.model_version))
        for task, own in runs.items()
    }


def _with_paper(run: Result) -> Result:
    """A bundled model's spec names its paper, whatever an older record says."""
    specs = (spec for spec in registry().models_for(run.task) if spec.bundled)
    spec = next((spec for spec in specs if spec.name == run.model), None)
    if run.model_source or spec is None or not spec.paper:
        return run
    facts = {"model_paper": spec.paper, "model_authors": spec.authors, "model_code": spec.code}
    return run.model_copy(update=facts)


def _identity(by_task: Mapping[str, Result]) -> list[Block]:
    """One name may stand for another model on each task."""
    alike = group(by_task.values(), lambda run: f"{run.model_summary} {run.model_kind}")
    blocks: list[Block] = []
    for runs in alike.values():
        run = max(runs, key=lambda run: bool(run.model_paper))
        meaning = excerpts().kinds.get(run.model_kind)
        code = run.model_code
        facts: list[tuple[str, str | Cell]] = [
            ("Tasks", listed(run.task for run in runs)),
            ("Kind", f"{run.model_kind}. {meaning}" if meaning else run.model_kind),
            ("Paper", run.model_paper),
            ("Authors", run.model_authors),
            ("Their code", Cell(code, code) if _WEB_ADDRESS.fullmatch(code) else code),
        ]
        blocks += [run.model_summary, Terms([(name, fact) for name, fact in facts if fact])]
    return blocks


def _overall(model: str, rankings: Sequence[Ranking]) -> list[Block]:
    rows: list[list[str | Cell]] = [
        [
            addresses.ranking_link(ranking),
            f"{ranking.rank(entry, ranking.metric)} of {len(ranking.ranked)}",
            *reversed(score_of(ranking, entry, ranking.metric)),
            entry.marked_name,
        ]
        for ranking in rankings
        for entry in ranking.ranked
        if entry.first.model == model
    ]
    table = Table(["Ranking", "Rank", *_SCORE, "Row"], rows)
    return [Heading("Overall"), table] if rows else []


def _row_of_task(placing: Placing) -> str:
    board, row = placing
    return f"{board.first.task} {row.key}"


def _row(placings: Sequence[Placing]) -> list[Block]:
    """One row, with its command for the board on which it is quickest."""
    board, row = min(placings, key=lambda placing: (placing[0].leaks, placing[1].seconds))
    version = f"Version {row.first.model_version} of the model made it."
    return [
        Heading(f"{row.marked_name} on {board.first.task}", minor=True),
        f"{notes.row_notes(row)} {version} This is its command for {board.dated_title}:".strip(),
        Command(commands.commands_of(row)),
    ]


def _results(placings: Sequence[Placing]) -> Table:
    seconds = Column("Seconds", group="Time", wide_screens=True)
    headers: list[str | Column] = ["Board", "Rank", *_SCORE, "Row", seconds]
    table = Table(headers, [_standing(board, row) for board, row in placings])
    filters = {
        "Task": [board.first.task for board, _ in placings],
        "Data": [board.first.data for board, _ in placings],
        "Row": [row.name for _, row in placings],
    }
    table = with_commands(table, [row for _, row in placings])
    return replace(table, filters=filters, at_first=_RESULTS_AT_FIRST)


def _standing(board: Board, row: Row) -> list[str | Cell]:
    ranking = ["", "", ""]
    if metric := board.metric:
        rank = f"{board.rows.index(row) + 1} of {len(board.rows)}"
        ranking = [rank, score_as_text(row.mean(metric.name)), metric.label]
    badge = "leaks" if board.leaks else ""
    link = Cell(board.dated_title, addresses.board_address(board), badge=badge)
    return [link, *ranking, row.marked_name, f"{row.seconds:,.1f}"]


def _design(run: Result) -> list[Block]:
    """citebench's own models have no paper to read, so their pages explain them."""
    passage = None if run.model_source else excerpts().designs.get(run.model)
    return [Heading("How it works"), Prose(passage)] if passage else []


def _differences(run: Result) -> list[Block]:
    """The manual speaks only of bundled models, which have no hash of their source."""
    passages = {} if run.model_source else excerpts().differences.get(run.model, {})
    if not passages:
        return []
    (source, main), *others = passages.items()
    further = [Details(heading, [Prose(passage)]) for heading, passage in others]
    origin = f"This is a section of the manual: {source}."
    return [Heading("How it differs from its paper"), origin, Prose(main), *further]


def _calibration(placings: Sequence[Placing]) -> list[Block]:
    """A figure for every row of every board would be most of the site's size and time."""
    by_task = group(placings, lambda placing: placing[0].first.task)
    charts = [
        chart
        for board, row in (max(own, key=_prominence) for own in by_task.values())
        for chart in figures.calibration(board, row, f"{board.dated_title}: {row.name}")
    ]
    return [Heading("Predicted against true"), *charts] if charts else []


def _prominence(placing: Placing) -> tuple[bool, int]:
    board, _ = placing
    return not board.leaks, board.size
