"""The few lines that sum up all overall rankings."""

from collections.abc import Sequence

from citebench.errors import count_of
from citebench.reports.boards import notes
from citebench.reports.boards.entries import Entry
from citebench.reports.boards.labels import briefly_listed, listed
from citebench.reports.boards.overall import Ranking
from citebench.reports.boards.overall_views import SKILL, score_of
from citebench.reports.boards.tables import table_of
from citebench.reports.boards.windows import ALL_DATA
from citebench.reports.pages.blocks import Block, Items
from citebench.reports.pages.tables import Cell

SIDES = {
    "original": "Best new design",
    "published": "Best published model",
    "baseline": "Best baseline",
}
_TEST = (
    '"Beats" means p < 0.05 in a paired test across corpora, corrected for the false discovery '
    "rate among all pairs of a ranking. Where there is one corpus, it speaks of that one alone."
)
_DEFEATS = "On these single windows, the board's own test says that the best new design is beaten:"


def summary(rankings: Sequence[Ranking]) -> list[Block]:
    """One table of the best rows of each kind in the `rankings`, with what it takes to read it."""
    filled = [ranking for ranking in rankings if ranking.ranked]
    if not filled:
        return []
    runs = [entry.first for ranking in filled for entry in ranking.ranked]
    table = table_of([_summary_row(ranking) for ranking in filled])
    marks = notes.about_marks([entry for ranking in filled for entry in ranking.ranked])
    blocks: list[Block] = [table, " ".join([SKILL, _TEST, *notes.terms(runs), *marks])]
    if defeats := [defeat for ranking in filled for defeat in _defeats(ranking)]:
        blocks += [_DEFEATS, Items(defeats)]
    return blocks


def extent(ranking: Ranking) -> str:
    """The corpora and the windows of a `ranking`, in a few words."""
    corpora = list(ranking.by_corpus)
    kind_of_corpora = "" if ranking.corpora == ALL_DATA else ranking.corpora
    data = f"{len(corpora)} corpora {kind_of_corpora}".strip() if corpora[1:] else corpora[0]
    return f"{data}, {count_of(len(ranking.windows), 'window')}"


def _summary_row(ranking: Ranking) -> list[tuple[str, str | Cell]]:
    first, metric = ranking.ranked[0], ranking.metric
    is_skill = ranking.has_skill(metric)
    arrow = "↓" if metric.lower_is_better and not is_skill else "↑"
    cells: list[tuple[str, str | Cell]] = [
        ("Task", ranking.task),
        ("Data", extent(ranking)),
        ("Score", f"{score_of(ranking, first, metric)[0]} {arrow}"),
    ]
    for side, heading in SIDES.items():
        entry = ranking.best_by_side.get(side)
        score = score_of(ranking, entry, metric)[1] if entry else ""
        text = f"{score} {notes.name_with_adaptation(entry)}" if entry else ""
        cells.append((heading, text))
    rivals = [entry for entry in ranking.ranked[1:] if entry in ranking.best_by_side.values()]
    return [*cells, ("What the test says", _verdict(ranking, first, rivals))]


def _defeats(ranking: Ranking) -> list[str]:
    """An overall lead can hide windows on which a published model or a baseline is better."""
    design = ranking.best_by_side.get("original")
    defeats = []
    for board, row in design.rows.items() if design else ():
        others = (other for other in board.rows if other.first.model_kind != "original")
        if winners := [other.name for other in others if board.pairs.beats(other, row)]:
            defeats.append(f"{board.dated_title}: by {briefly_listed(winners)}.")
    return defeats


def _verdict(ranking: Ranking, first: Entry, rivals: list[Entry]) -> str:
    sentences = ranking.pairs.about(first, rivals)
    only_here = [
        rival.name
        for rival in rivals
        if ranking.fixed_pairs.beats(first, rival) and not ranking.pairs.beats(first, rival)
    ]
    if only_here:
        gaps, are = ("gaps", "are") if only_here[1:] else ("gap", "is")
        sentences.append(
            f"On these windows alone, its {gaps} to {listed(only_here)} {are} significant."
        )
    return " ".join(sentences)
