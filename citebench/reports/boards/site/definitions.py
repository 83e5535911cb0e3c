"""The page that defines the tasks, metrics, slices and terms."""

from collections.abc import Sequence

from citebench.registry import registry
from citebench.reports.boards.board import Board
from citebench.reports.boards.columns import direction, metric_meaning
from citebench.reports.boards.manual import excerpts
from citebench.reports.pages.blocks import Block, Heading, Links, Prose, Terms
from citebench.reports.pages.tables import Cell


def definitions_page(boards: Sequence[Board]) -> list[Block]:
    """The tasks and metrics of the `boards`, and the manual's slices, kinds and glossary."""
    tasks: list[Block] = []
    for name in dict.fromkeys(board.first.task for board in boards):
        tasks += [Heading(name, minor=True), about_task(name)]
    metrics = {
        metric.label: f"{metric_meaning(metric.name)} {_sentence(direction(metric))}".strip()
        for board in boards
        for metric in board.task.metrics
    }
    sections: dict[str, list[Block]] = {
        "Tasks": tasks,
        "Metrics": [Terms(list(metrics.items()))],
        "Slices": [Terms([*excerpts().slices.items()])],
        "Kinds of model": [Terms([*excerpts().kinds.items()])],
        "Glossary": [Terms([*excerpts().terms.items()])],
    }
    anchors = {title: title.split()[0].lower() for title in sections}
    blocks: list[Block] = [
        Links("On this page:", [Cell(title, f"#{anchor}") for title, anchor in anchors.items()])
    ]
    for title, content in sections.items():
        blocks += [Heading(title, anchor=anchors[title]), *content]
    return blocks


def about_task(name: str) -> Block:
    """What the task with this `name` asks of a model."""
    passage = excerpts().tasks.get(name)
    return Prose(passage) if passage else registry().task(name).summary


def _sentence(phrase: str) -> str:
    return f"{phrase.capitalize()}." if phrase else ""
