"""The front page: what citebench is, and the overall rankings of each task."""

from collections.abc import Sequence
from dataclasses import replace

from citebench.errors import count_of
from citebench.reports.boards import notes, overall_views, views
from citebench.reports.boards.board import Board
from citebench.reports.boards.columns import direction, metric_meaning, name_cell
from citebench.reports.boards.entries import Entry
from citebench.reports.boards.labels import p_as_text, score_as_text
from citebench.reports.boards.overall import Ranking
from citebench.reports.boards.overview import INTRODUCTION
from citebench.reports.boards.pairs import Pairs
from citebench.reports.boards.site import addresses
from citebench.reports.boards.site.controls import with_filters
from citebench.reports.boards.site.definitions import about_task
from citebench.reports.boards.summary import SIDES, extent
from citebench.reports.pages.blocks import (
    Block,
    Card,
    Cards,
    Details,
    Heading,
    Items,
    Note,
    Terms,
)

_ROWS_AT_FIRST = 10
_SKILL_IN_SHORT = (
    "Skill is the share of a naive baseline's error that a model avoids, so higher is better."
)
_WINDOWS = (
    "A window is a corpus with a test year and a horizon. A gap that is significant on these "
    "windows (p < 0.05) is unlikely to be the luck of their papers. One that is significant across "
    "corpora should also hold on other corpora like them."
)


def front_page(boards: Sequence[Board], rankings: Sequence[Ranking]) -> list[Block]:
    """The best row of each of the `rankings`, and then each task with its `boards`."""
    models = {row.first.model for board in boards for row in board.rows}
    data = {board.first.data for board in boards}
    size = f"The boards hold {count_of(len(models), 'model')} on {count_of(len(data), 'data set')}."
    blocks: list[Block] = [f"{INTRODUCTION} {size}"]
    if filled := [ranking for ranking in rankings if ranking.ranked]:
        cards = Cards([_card(ranking) for ranking in filled])
        has_skill = any(ranking.has_skill(ranking.metric) for ranking in filled)
        opening = "These models come first in each ranking."
        blocks += [f"{opening} {_SKILL_IN_SHORT}" if has_skill else opening, cards]
        blocks += _how_to_read(filled, has_skill=has_skill)
    for task in dict.fromkeys(board.first.task for board in boards):
        own = [board for board in boards if board.first.task == task]
        blocks += _task(task, own, [ranking for ranking in rankings if ranking.task == task])
    return blocks


def _how_to_read(rankings: Sequence[Ranking], *, has_skill: bool) -> list[Block]:
    entries = [entry for ranking in rankings for entry in ranking.ranked]
    items = [overall_views.SKILL] if has_skill else []
    items += [_WINDOWS, *notes.about_marks(entries), *notes.terms([each.first for each in entries])]
    return [Heading("How to read the rankings", minor=True), Items(items)]


def _task(name: str, boards: Sequence[Board], rankings: Sequence[Ranking]) -> list[Block]:
    blocks: list[Block] = [Heading(name), about_task(name)]
    if (metric := boards[0].metric) and (meaning := metric_meaning(metric.name)):
        blocks.append(Terms([(metric.label, meaning)]))
    for ranking in rankings:
        blocks += _ranking(ranking)
    unranked = [board for board in boards if not any(board in each.windows for each in rankings)]
    if fair := [board for board in unranked if not board.leaks]:
        blocks.append(addresses.window_links("Boards without an overall ranking:", fair))
    if leaking := [board for board in unranked if board.leaks]:
        blocks += [
            *views.leak_warnings(leaking),
            addresses.window_links("Published protocol:", leaking),
        ]
    return blocks


def _ranking(ranking: Ranking) -> list[Block]:
    title = f"Overall on {extent(ranking)}"
    blocks: list[Block] = [Heading(title, anchor=addresses.ranking_anchor(ranking), minor=True)]
    method: list[Block] = [" ".join(overall_views.method(ranking))]
    if ranking.ranked:
        first = ranking.ranked[0]
        table = overall_views.ranking_table(ranking, first, addresses.model_page)
        blocks += [
            Note(" ".join([f"{first.name} is first.", *_standing(ranking), *_sides(ranking)])),
            replace(with_filters(table, ranking.ranked), at_first=_ROWS_AT_FIRST),
        ]
        method += ranking.pairs.about_the_best()
    else:
        blocks.append(overall_views.NONE_RANKED)
    blocks.append(Details("How this ranking is made and tested", method))
    if unranked := overall_views.unranked_blocks(ranking, addresses.model_page):
        blocks.append(Details(f"Rows that lack a window: {len(ranking.unranked)}", unranked))
    return [*blocks, addresses.window_links("The board of each window:", ranking.windows)]


def _card(ranking: Ranking) -> Card:
    first = ranking.ranked[0]
    title, score = overall_views.score_of(ranking, first, ranking.metric)
    text = f"{title} {score}"
    if rival := _rival(ranking):
        margin = score_as_text(ranking.margin(first, rival))
        text += f", {margin} ahead of {rival.name}. {_verdict(ranking, first, rival)}"
    name = name_cell(first.marked_name, first.first, addresses.model_page)
    return Card(addresses.ranking_link(ranking), name, text)


def _verdict(ranking: Ranking, first: Entry, rival: Entry) -> str:
    if ranking.pairs.p_value(first, rival) is None:
        return ""
    if ranking.pairs.beats(first, rival):
        return "The gap is significant."
    if ranking.fixed_pairs.beats(first, rival):
        return "The gap is significant on these windows, but not across corpora."
    return "The gap is not significant."


def _standing(ranking: Ranking) -> list[str]:
    """Sentences on the first row's score, its margin, and the tests of that margin."""
    first, metric = ranking.ranked[0], ranking.metric
    title, score = overall_views.score_of(ranking, first, metric)
    better = "higher is better" if ranking.has_skill(metric) else direction(metric)
    sentences = [f"Its {title} is {score}, and {better}."]
    if rival := _rival(ranking):
        margin = score_as_text(ranking.margin(first, rival))
        sentences.append(f"The next model, {rival.name}, is {margin} behind.")
        if len(ranking.by_corpus) > 1:
            sentences += _test("Across corpora", ranking.pairs, first, rival)
            sentences += _test("On these windows alone", ranking.fixed_pairs, first, rival)
        else:
            sentences += _test("On this corpus", ranking.pairs, first, rival)
    return sentences


def _test(reach: str, pairs: Pairs[Entry], first: Entry, rival: Entry) -> list[str]:
    if (p_value := pairs.p_value(first, rival)) is None:
        return []
    verdict = "significant" if pairs.beats(first, rival) else "not significant"
    return [f"{reach}, the gap is {verdict} ({p_as_text(p_value)})."]


def _sides(ranking: Ranking) -> list[str]:
    """Where the best row of each side stands, unless it was named."""
    sentences = []
    for side, title in SIDES.items():
        entry = ranking.best_by_side.get(side)
        if entry and entry not in (ranking.ranked[0], _rival(ranking)):
            adapted = ", adapted to this task" if entry.first.model_kind == "adapted" else ""
            place = ranking.rank(entry, ranking.metric)
            sentences.append(f"The {title.lower()} is {entry.name}{adapted}, in place {place}.")
    return sentences


def _rival(ranking: Ranking) -> Entry | None:
    """The best row of another model than the first row's. Its own variants are no rivals."""
    first, *others = ranking.ranked
    return next((entry for entry in others if entry.first.model != first.first.model), None)
