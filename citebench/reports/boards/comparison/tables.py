"""The tables of a comparison, as Markdown, LaTeX or CSV."""

import math

import polars as pl

from citebench.metrics.inference import SIGNIFICANT
from citebench.reports.boards import notes, overall_views
from citebench.reports.boards.comparison.columns import Column, Comparison
from citebench.reports.boards.entries import Entry
from citebench.reports.boards.labels import interval_as_text, listed, p_as_text
from citebench.reports.boards.overall import Ranking
from citebench.reports.boards.rows import Row
from citebench.reports.boards.tables import table_of
from citebench.reports.escaping import latex, markdown, spreadsheet
from citebench.reports.pages.latex import latex_table
from citebench.reports.pages.tables import Cell, Table

_DIGITS = 3
_CSV_DIGITS = 6
Captioned = tuple[Table, str]
Numbers = dict[str, float | None]


def as_markdown(comparison: Comparison) -> str:
    """The tables of the `comparison`, each followed by its caption."""
    tables = _tables(comparison)
    return "\n\n".join(f"{table.markdown()}\n\n{markdown(caption)}" for table, caption in tables)


def as_latex(comparison: Comparison) -> str:
    """The tables of the `comparison`, each as a `table` that needs the package booktabs."""
    floats = [
        [r"\begin{table}", r"\centering", rf"\caption{{{latex(caption)}}}", latex_table(table)]
        for table, caption in _tables(comparison)
    ]
    return "\n\n".join("\n".join([*lines, r"\end{table}"]) for lines in floats)


def as_csv(comparison: Comparison) -> str:
    """One table of the `comparison`'s numbers: the scores, their details, and the rankings."""
    rows = []
    for name in comparison.names:
        scores: Numbers = {}
        details: Numbers = {}
        for column in comparison.columns:
            row = column.rows.get(name)
            scores[column.header] = column.board.value(row) if row else None
            details |= _prefixed(column.header, _details(column, row))
        for ranking in comparison.rankings:
            prefix = f"overall {ranking.title}" if comparison.rankings[1:] else "overall"
            details |= _prefixed(prefix, _standing(comparison, ranking, name))
        rows.append({"Model": name, **scores, **details})
    table = pl.DataFrame(rows, infer_schema_length=None)
    return spreadsheet(table.with_columns(pl.col(pl.Float64).round_sig_figs(_CSV_DIGITS))).rstrip()


def _tables(comparison: Comparison) -> list[Captioned]:
    rankings = [_ranking(comparison, ranking) for ranking in comparison.rankings]
    return [_scores(comparison), *_differences(comparison), *rankings]


def _scores(comparison: Comparison) -> Captioned:
    columns = comparison.columns
    rows = [[name, *(_cell(column, name) for column in columns)] for name in comparison.names]
    shown = [row for column in columns for row in column.rows.values()]
    has_seeds = any(len(row.runs) > 1 for row in shown)
    seeds = "mean ± standard deviation over seeds" if has_seeds else "one seed"
    sentences = [f"{_subject(comparison)}: {seeds}."]
    if any(column.metric.lower_is_better is not None for column in columns):
        sentences.append("The best score is in bold.")
    if any(column.p_values for column in columns):
        sentences.append(
            f"* differs from {comparison.reference} at p < {SIGNIFICANT} (paired test over "
            "papers and seeds, Holm-corrected in each column)."
        )
    if untested := [column.header for column in columns if not column.p_values]:
        sentences.append(f"Differences are not tested for {listed(untested)}.")
    sentences += notes.terms([row.first for row in shown])
    sentences += notes.about_marks(shown)
    return Table(["Model", *(column.header for column in columns)], rows), " ".join(sentences)


def _cell(column: Column, name: str) -> str | Cell:
    board, row = column.board, column.rows.get(name)
    if row is None or board.value(row) is None:
        return ""
    star = "*" if column.p_values.get(row, 1) < SIGNIFICANT else ""
    is_best = board.loss(row) == min(map(board.loss, column.rows.values())) < math.inf
    return Cell(row.score(column.metric.name, board.part, _DIGITS) + star + row.marks, bold=is_best)


def _differences(comparison: Comparison) -> list[Captioned]:
    rows: list[list[tuple[str, str | Cell]]] = [
        [
            ("Data", column.header),
            ("Model", name),
            ("Difference", f"{column.differences[row].value:+z.{_DIGITS}f}"),
            ("95% interval", interval_as_text(column.differences[row].interval(), sign="+")),
            ("Test", p_as_text(column.p_values[row])),
        ]
        for column in comparison.columns
        for name in comparison.names
        if (row := column.rows.get(name)) and row in column.differences
    ]
    caption = (
        f"{_subject(comparison)}: each model minus {comparison.reference}. The p-values are "
        "Holm-corrected within each window, and the intervals are not corrected."
    )
    return [(table_of(rows), caption)] if rows else []


def _ranking(comparison: Comparison, ranking: Ranking) -> Captioned:
    reference = _entry(comparison, ranking, comparison.reference)
    part = ranking.windows[0].part
    subject = ranking.title if part == "total" else f"{ranking.title}, slice {part}"
    sentences = [f"Overall: {subject}.", *overall_views.method(ranking)]
    if ranking.has_skill(ranking.metric):
        sentences.append(overall_views.SKILL)
    if lacking := [entry.name for entry in ranking.unranked]:
        sentences.append(f"Not ranked, for lack of a window: {listed(lacking)}.")
    return overall_views.ranking_table(ranking, reference, brief=True), " ".join(sentences)


def _subject(comparison: Comparison) -> str:
    columns = comparison.columns
    metrics = dict.fromkeys(f"{each.metric.label} on {each.board.first.task}" for each in columns)
    board = columns[0].board
    protocol = ["published protocol"] if board.first.protocol == "published" else []
    part = [] if board.part == "total" else [f"slice {board.part}"]
    return ", ".join([*metrics, *part, *protocol, f"{board.first.split} split"])


def _details(column: Column, row: Row | None) -> Numbers:
    numbers: Numbers = dict.fromkeys(
        ["spread", "low", "high", "difference", "difference low", "difference high", "p"]
    )
    if row is None:
        return numbers
    numbers["spread"] = row.spread(column.metric.name, column.board.part)
    numbers["low"], numbers["high"] = column.board.interval(row) or (None, None)
    if difference := column.differences.get(row):
        numbers["difference"] = difference.value
        numbers["difference low"], numbers["difference high"] = difference.interval()
        numbers["p"] = column.p_values[row]
    return numbers


def _standing(comparison: Comparison, ranking: Ranking, name: str) -> Numbers:
    numbers: Numbers = dict.fromkeys(
        ["rank", "mean", "skill", "low", "high", "win rate", "p", "p fixed"]
    )
    if (entry := _entry(comparison, ranking, name)) is None:
        return numbers
    numbers["rank"] = ranking.rank(entry, ranking.metric)
    numbers["mean"] = ranking.mean(entry, ranking.metric)
    numbers["skill"] = ranking.skill(entry, ranking.metric)
    numbers["low"], numbers["high"] = ranking.interval(entry) or (None, None)
    numbers["win rate"] = ranking.win_rate(entry)
    if reference := _entry(comparison, ranking, comparison.reference):
        numbers["p"] = ranking.pairs.p_value(entry, reference)
        numbers["p fixed"] = ranking.fixed_pairs.p_value(entry, reference)
    return numbers


def _entry(comparison: Comparison, ranking: Ranking, name: str) -> Entry | None:
    """The ranked entry of the row that the comparison calls `name`."""
    rows = [column.rows.get(name) for column in comparison.columns]
    return next((each for each in ranking.ranked if each.rows[ranking.windows[0]] in rows), None)


def _prefixed(prefix: str, numbers: Numbers) -> Numbers:
    return {f"{prefix}: {name}": number for name, number in numbers.items()}
