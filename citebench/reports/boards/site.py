"""The static site: an overview, and a page for each board, model and data set."""

import re
from collections.abc import Callable

from citebench._support.files import digest
from citebench.reports.boards import reported, views
from citebench.reports.boards.board import Board, Row, group
from citebench.reports.boards.labels import metric_name, setup
from citebench.reports.pages.html import Block, Heading, Items, html_page
from citebench.reports.pages.tables import Cell, Table

INTRODUCTION = (
    "A task cuts a corpus at a year, a model sees only that cut, and citebench scores its predictions. "
    "Every figure here is computed from stored predictions."
)


def site_files(boards: list[Board], reported_blocks: list[Block]) -> dict[str, str]:
    """Each page, by file name."""
    by_title, by_data = (
        group(boards, lambda board: board.title),
        group(boards, lambda board: board.first.data),
    )
    by_model = group(
        ((board, row) for board in boards for row in board.rows), lambda pair: pair[1].first.model
    )
    menu = {"citebench": "index.html", "Models": "models.html", "Data sets": "data.html"}
    pages: dict[str, tuple[str, list[Block]]] = {
        "index.html": (
            "Leaderboards",
            [INTRODUCTION, overview(boards, lambda board: _file("board", board.title))],
        ),
        "models.html": ("Models", [_models(by_model)]),
        "data.html": ("Data sets", [Items([Cell(name, _file("data", name)) for name in by_data])]),
    }
    if reported_blocks:
        menu["Reported"], pages["reported.html"] = (
            "reported.html",
            (reported.TITLE, reported_blocks),
        )
    pages |= {_file("board", title): (title, _board_page(each)) for title, each in by_title.items()}
    pages |= {_file("model", name): (name, _model_page(each)) for name, each in by_model.items()}
    pages |= {_file("data", name): (name, _data_page(each)) for name, each in by_data.items()}
    return {name: html_page(title, blocks, menu) for name, (title, blocks) in pages.items()}


def overview(boards: list[Board], link: Callable[[Board], str]) -> Table:
    """Each board with its leader, and the best of its baselines and of its published models."""

    def best(board: Board, kind: str | None) -> str:
        row = next(
            (row for row in board.rows if board.metric and kind in {None, row.first.model_kind}),
            None,
        )
        return f"{row.mean('total', str(board.metric)) or 0:.3f} {row.name}" if row else ""

    rows: list[list[str | Cell]] = [
        [
            Cell(board.title, link(board)),
            metric_name(board.metric or "unranked"),
            *(best(board, kind) for kind in (None, "baseline", "published")),
            str(len(board.rows)),
        ]
        for board in boards
    ]
    return Table(
        ["Board", "Metric", "Leader", "Best baseline", "Best published model", "Rows"], rows
    )


def _file(kind: str, name: str) -> str:
    """Names that differ in case, or in what a file name cannot hold, still get files of their own."""
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60]
    plain = re.fullmatch(r"[a-z0-9-]{1,60}( on [a-z0-9-]+)?", name)
    return f"{kind}-{slug}{'' if plain else '-' + digest(name)[:6]}.html"


def _models(by_model: dict[str, list[tuple[Board, Row]]]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            Cell(name, _file("model", name)),
            pairs[0][1].first.model_kind,
            ", ".join(sorted({board.first.task for board, _ in pairs})),
        ]
        for name, pairs in by_model.items()
    ]
    return Table(["Model", "Kind", "Tasks"], rows)


def _board_page(boards: list[Board]) -> list[Block]:
    blocks: list[Block] = [
        *views.protocol_warning(boards[0]),
        Items([Cell(f"About {boards[0].first.data}", _file("data", boards[0].first.data))]),
    ]
    for board in boards:
        blocks += views.board_blocks(board, lambda model: _file("model", model))
        blocks += views.accuracy_against_time(board)
        blocks += views.calibration(board.rows[0], f"Predicted against true: {board.rows[0].name}")
    return blocks


def _model_page(pairs: list[tuple[Board, Row]]) -> list[Block]:
    rows: list[list[str | Cell]] = [
        [
            Cell(board.title, _file("board", board.title)),
            f"{row.name} {row.marks}".strip(),
            f"{board.rows.index(row) + 1} of {len(board.rows)}" if board.metric else "",
            f"{row.score()} {metric_name(board.metric or '')}",
            f"{row.seconds:,.1f}",
        ]
        for board, row in pairs
    ]
    summaries = dict.fromkeys(
        row.first.model_summary for _, row in pairs if row.first.model_summary
    )
    blocks: list[Block] = [*summaries, Table(["Board", "Row", "Rank", "Score", "Seconds"], rows)]
    if marks := list(dict.fromkeys(filter(None, (views.explain_marks(row) for _, row in pairs)))):
        blocks.append(Items(marks))
    if charts := [
        chart
        for board, row in pairs
        for chart in views.calibration(row, f"{board.title}: {row.name}")
    ]:
        blocks += [Heading("Predicted against true"), *charts]
    return blocks


def _data_page(boards: list[Board]) -> list[Block]:
    first = boards[0].first
    facts = [
        f"{name.replace('_', ' ').capitalize()}: {value:,}"
        if isinstance(value, int) and "year" not in name
        else f"{name.replace('_', ' ').capitalize()}: {value}"
        for name, value in first.data_facts.items()
        if not isinstance(value, dict)
    ]
    rows: list[list[str | Cell]] = [
        [
            Cell(board.title, _file("board", board.title)),
            setup(board.first),
            board.first.fingerprint,
        ]
        for board in boards
    ]
    return [
        *filter(None, [first.data_credit]),
        Items(facts),
        Heading("Boards"),
        Table(["Board", "Setup", "Fingerprint"], rows),
    ]
