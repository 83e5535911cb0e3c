"""What pages and files show of the overall rankings."""

from dataclasses import replace

from citebench.errors import count_of
from citebench.metrics import Metric
from citebench.reports.boards import columns
from citebench.reports.boards.columns import ModelLink
from citebench.reports.boards.entries import Entry
from citebench.reports.boards.labels import listed, score_as_text, setup, window_names
from citebench.reports.boards.overall import Ranking
from citebench.reports.boards.tables import Headed, table_of
from citebench.reports.pages.blocks import Block, Heading
from citebench.reports.pages.tables import RANK, Column, Table

SKILL = (
    "Skill is 1 minus the geometric mean of a model's error over the naive baseline's, with each "
    "corpus weighing the same. The baseline has 0, and perfect predictions have 1."
)
NONE_RANKED = "No row has every window, so none is ranked."
_IN_GENERAL = "Whether the gap to the first row holds for corpora like these, at p < 0.05."
_ON_THESE = "Whether the gap to the first row holds on these very windows, at p < 0.05."


def ranking_blocks(ranking: Ranking) -> list[Block]:
    """The tables of a `ranking`, with all that a reader needs."""
    blocks: list[Block] = [Heading(f"Overall: {ranking.title}"), " ".join(method(ranking))]
    if ranking.ranked:
        blocks += [ranking_table(ranking, ranking.ranked[0]), *ranking.pairs.about_the_best()]
    else:
        blocks.append(NONE_RANKED)
    return [*blocks, *unranked_blocks(ranking)]


def unranked_blocks(ranking: Ranking, link: ModelLink | None = None) -> list[Block]:
    """The rows of a `ranking` that lack a window, if any. `link` gives a model's page."""
    if not ranking.unranked:
        return []
    return [
        "These rows lack a window, and are not ranked. Their scores cover only the windows that "
        "they have, so compare them with the ranked rows by corpus or on the boards.",
        table_of([_unranked_row(ranking, entry, link) for entry in ranking.unranked]),
    ]


def ranking_table(
    ranking: Ranking, reference: Entry | None, link: ModelLink | None = None, *, brief: bool = False
) -> Table:
    """The ranked entries of a `ranking`, each tested against the `reference`.

    `link` gives the page of a model. A `brief` table has no other metrics and no single corpora.
    """
    metric, first = ranking.metric, ranking.ranked[0]
    estimates = [(ranking.skill(each, metric), ranking.interval(each)) for each in ranking.ranked]
    meaning = columns.term("Win rate")
    win_rate = Column("Win rate", meaning, group="Win rate", wide_screens=True, highest_first=True)
    rows = []
    for entry, interval in zip(ranking.ranked, columns.interval_cells(estimates), strict=True):
        cells: Headed = [
            (RANK, str(ranking.rank(entry, metric))),
            ("Model", columns.name_cell(entry.marked_name, entry.first, link)),
            (_score_column(ranking, metric), score_as_text(ranking.score(entry, metric))),
        ]
        if not brief:
            margin = None if entry is first else ranking.margin(first, entry)
            cells.append((columns.margin_column(), score_as_text(margin)))
        if ranking.has_skill(metric):
            cells.append((columns.interval_column("the skill"), interval))
        wins = ranking.win_rate(entry)
        cells.append((win_rate, "" if wins is None else f"{wins:.0%}"))
        if reference:
            cells += _tests(ranking, entry, reference, reference.name if brief else "#1")
        if not brief:
            cells += [*_other_metrics(ranking, entry), *_by_corpus(ranking, entry)]
            cells.append((columns.kind_column(), entry.first.model_kind))
        rows.append(cells)
    return table_of(rows)


def method(ranking: Ranking) -> list[str]:
    """Sentences on what a `ranking` is made of, and on how far its tests reach."""
    metric, corpora = ranking.metric, len(ranking.by_corpus)
    names = window_names([board.first for board in ranking.windows])
    sentences = [f"Ranked by {metric.label} on {count_of(len(names), 'window')}: {listed(names)}."]
    if ranking.baseline and ranking.has_skill(metric):
        sentences.append(f"Skill is against {ranking.baseline.name}, and higher is better.")
    else:
        mean = "geometric mean" if ranking.is_geometric(metric) else "mean"
        sentences.append(
            f"There is no skill, since {_why_no_skill(ranking)}. The score is the {mean} over "
            f"corpora, and {columns.direction(metric)}."
        )
    if corpora == 1:
        sentences.append("With one corpus, intervals and tests say nothing about other corpora.")
    else:
        sentences.append(
            f"The interval and the first test are about corpora in general, and rest on {corpora} "
            "corpora. The second test takes these windows as given, and allows only for the "
            "luck of papers and seeds."
        )
    sentences.append("p is corrected for the false discovery rate among all pairs of ranked rows.")
    sentences += [
        f"{board.first.data} ({setup(board.first)}) does not count: {reason}."
        for board, reason in ranking.left_out.items()
    ]
    return sentences


def score_of(ranking: Ranking, entry: Entry, metric: Metric) -> tuple[str, str]:
    """A heading, and the skill of an `entry` of a `ranking` by a `metric`, or else its mean."""
    return _score_column(ranking, metric).title, score_as_text(ranking.score(entry, metric))


def _score_column(ranking: Ranking, metric: Metric) -> Column:
    column = columns.metric_column(metric)
    if not ranking.has_skill(metric):
        return column
    meaning = f"{columns.term('Skill')} {metric.label}: {column.meaning or 'see its task.'}"
    return Column(f"{metric.label} skill", meaning, hint="higher is better", highest_first=True)


def _tests(ranking: Ranking, entry: Entry, reference: Entry, name: str) -> Headed:
    verdict = ranking.pairs.verdict(entry, reference)
    if len(ranking.by_corpus) == 1:
        return [(columns.significance_column(f"Differs from {name}?", _ON_THESE), verdict)]
    fixed = ranking.fixed_pairs.verdict(entry, reference)
    return [
        (columns.significance_column(f"Differs from {name} in general?", _IN_GENERAL), verdict),
        (columns.significance_column("On these windows?", _ON_THESE), fixed),
    ]


def _other_metrics(ranking: Ranking, entry: Entry) -> Headed:
    cells = []
    if len(ranking.windows) == 1 and ranking.has_skill(ranking.metric):
        mean = score_as_text(ranking.mean(entry, ranking.metric))
        cells.append((columns.metric_column(ranking.metric), mean))
    for metric in ranking.beside:
        column = _score_column(ranking, metric)
        meaning = f"{column.meaning} The rank that it would give is in brackets.".strip()
        score = f"{score_as_text(ranking.score(entry, metric))} ({ranking.rank(entry, metric)})"
        cells.append((replace(column, title=f"{column.title} (#)", meaning=meaning), score))
    return [(replace(column, group=columns.OTHER_METRICS), text) for column, text in cells]


def _unranked_row(ranking: Ranking, entry: Entry, link: ModelLink | None) -> Headed:
    return [
        ("Model", columns.name_cell(entry.marked_name, entry.first, link)),
        ("Windows", f"{len(entry.rows)} of {len(ranking.windows)}"),
        score_of(ranking, entry, ranking.metric),
        *_by_corpus(ranking, entry, wide_screens=True),
        (columns.kind_column(), entry.first.model_kind),
    ]


def _by_corpus(ranking: Ranking, entry: Entry, *, wide_screens: bool = False) -> Headed:
    if len(ranking.by_corpus) == 1:
        return []
    rises = _score_column(ranking, ranking.metric).highest_first
    cells: Headed = []
    for corpus, boards in ranking.by_corpus.items():
        score = score_as_text(ranking.score(entry, ranking.metric, corpus))
        has = sum(board in entry.rows for board in boards)
        share = f" ({has} of {len(boards)})" if 0 < has < len(boards) else ""
        column = Column(
            f"On {corpus}", group="By corpus", wide_screens=wide_screens, highest_first=rises
        )
        cells.append((column, score + share))
    return cells


def _why_no_skill(ranking: Ranking) -> str:
    if not (name := ranking.windows[0].task.baseline):
        return "the task names no naive baseline"
    if ranking.baseline is None:
        return f"the naive baseline {name} did not run"
    if not ranking.is_geometric(ranking.metric):
        return f"{ranking.metric.label} is no measure of error"
    return f"{name} has no error on some window"
