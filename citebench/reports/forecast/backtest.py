"""The backtests in words."""

from collections.abc import Sequence
from functools import partial
from math import exp

from citebench.errors import count_of
from citebench.forecasting.saved import Backtest, BacktestScores
from citebench.forecasting.window import Window, span
from citebench.reports.boards.labels import listed
from citebench.reports.pages.blocks import Block, Heading, Items
from citebench.reports.pages.tables import Column, Table

_RULES = {
    "persistence": "repeats the citations of a paper's last years",
    "rate": "repeats the citations of a paper's last year",
    "mean": "gives every paper the same forecast",
}
_NOTHING_TO_SCORE = (
    "None of these papers has a citation in those years, so the backtest does not show how good "
    "the forecast is."
)
_FEWEST_TELLING = 20
_count_column = partial(Column, group="Counts", wide_screens=True)
_COLUMNS = (
    Column("Model", "The forecast's model, and naive rules that it should beat."),
    Column("Years", "The years that were forecast, from what was known before them."),
    _count_column("Papers", "How many papers were forecast."),
    Column("MALE", "The mean absolute error of ln(1 + citations) over papers. Lower is better."),
    _count_column("Predicted total", "The sum of the papers' expected counts."),
    _count_column("True total", "The citations that those papers received in those years."),
    Column("Off by", "How far the predicted total lies above the true one, or below it."),
)


def naive_winners(backtests: Sequence[Backtest]) -> list[str]:
    """A sentence for each naive rule that had the smaller error in any of the `backtests`."""
    if not backtests:
        return []
    model, *rules = backtests[0].models
    sentences = []
    for rule in rules:
        wins = sum(_beats(each.models[rule], each.own) for each in backtests if each.true_total)
        where = f"{wins} of {len(backtests)} backtests" if backtests[1:] else "the backtest"
        if wins:
            sentences.append(
                f"The naive rule {rule} did better than {model} in {where}: its error on single "
                f"papers was smaller. It {_what_it_does(rule)}. To see its forecast, give "
                f"--model {rule}."
            )
    return sentences


def track_record(backtests: Sequence[Backtest], window: Window, other_data: str | None) -> str:
    """How far the `backtests` bear out a forecast of the total over a `window`.

    They may have been made on `other_data` than the forecast's, which is given by its name.
    """
    if other_data is not None:
        return (
            "This forecast was not backtested on these papers, since the model was fitted on "
            f"{other_data!r}. Take it as a rough guide."
        ) + (" The backtest is that of the other corpus." if backtests else "")
    if not backtests:
        return (
            "This forecast could not be backtested: the corpus has too few papers or years. Take "
            "it as a rough guide."
        )
    sentences = []
    if backtests[0].horizon < window.horizon:
        covered = count_of(backtests[0].horizon, "year")
        sentences.append(
            f"The forecast over {count_of(window.horizon, 'year')} could not be backtested, since "
            f"the corpus is too short. The backtest covers {covered}."
        )
    if misses := [miss_in_words(each) for each in backtests if each.true_total]:
        tests = count_of(len(misses), "backtest") if misses[1:] else "the backtest"
        sentences.append(f"In {tests}, the expected total was {listed(misses)}.")
    return " ".join(sentences) or _NOTHING_TO_SCORE


def closer_totals(backtests: Sequence[Backtest]) -> list[str]:
    """A sentence for each naive rule whose total was the closer one in all of the `backtests`."""
    if not backtests or not backtests[0].true_total:
        return []
    model, *rules = backtests[0].models
    where = "every backtest" if backtests[1:] else "the backtest"
    return [
        f"In {where}, the naive rule {rule}, which {_what_it_does(rule)}, came closer to the true "
        f"total than {model} did."
        for rule in rules
        if all(_miss(each.models[rule], each) < _miss(each.own, each) for each in backtests)
    ]


def miss_in_words(backtest: Backtest) -> str:
    """How the expected total of a `backtest` compares with the true one, which is above 0."""
    percent = round(100 * (backtest.own.expected_total / backtest.true_total - 1))
    if not percent:
        return "within 1%"
    return f"{abs(percent)}% too {'high' if percent > 0 else 'low'}"


def single_papers(backtests: Sequence[Backtest]) -> list[str]:
    """How far single papers missed in the latest of the `backtests`, if that is known."""
    if not backtests or not backtests[0].true_total:
        return []
    own, true = backtests[0].own, backtests[0].true_total
    if true < _FEWEST_TELLING:
        return [_says_little(true)]
    sentences = []
    if own.male is not None:
        sentences.append(
            f"A single paper's forecast was off by a factor of {exp(own.male):.1f} on average "
            "(in 1 + citations), and some by far more."
        )
    if own.coverage_cited is not None:
        sentences.append(_coverage(own.coverage_cited))
    return [" ".join(sentences)] if sentences else []


def backtest_blocks(backtests: Sequence[Backtest]) -> list[Block]:
    """A table of the `backtests`, of which the latest is first, and what that one shows."""
    if not backtests:
        return []
    rows = [
        [
            name,
            span(each.years[0], each.years[-1]),
            f"{each.papers:,}",
            "" if scores.male is None else f"{scores.male:.4f}",
            f"{scores.expected_total:,.0f}",
            f"{each.true_total:,}",
            _off_by(scores, each.true_total),
        ]
        for each in backtests
        for name, scores in each.models.items()
    ]
    true = backtests[0].true_total
    findings = _findings(backtests) if true else [_NOTHING_TO_SCORE]
    if 0 < true < _FEWEST_TELLING:
        findings.insert(0, _says_little(true))
    return [
        Heading("Backtest: the same forecast, made in earlier years", anchor="backtest"),
        Table(_COLUMNS, rows),
        Items(findings),
    ]


def _beats(one: BacktestScores, other: BacktestScores) -> bool:
    return one.male is not None and other.male is not None and one.male < other.male


def _off_by(scores: BacktestScores, true_total: int) -> str:
    return f"{scores.expected_total / true_total - 1:+z.0%}" if true_total else ""


def _what_it_does(rule: str) -> str:
    return _RULES.get(rule, "is a naive rule")


def _says_little(citations: int) -> str:
    return f"With only {count_of(citations, 'citation')}, this backtest says little."


def _coverage(share: float) -> str:
    return (
        f"The 80% interval held the true count for {share:.0%} of the papers whose likely "
        "(median) count was 1 or more."
    )


def _findings(backtests: Sequence[Backtest]) -> list[str]:
    latest = backtests[0]
    own, (_, *rules) = latest.own, latest.models
    findings = [_error(own.male, span(latest.years[0], latest.years[-1]))]
    if own.coverage_cited is not None:
        findings.append(_coverage(own.coverage_cited))
    if own.likely_total != own.expected_total:
        findings.append(
            f"The likely counts summed to {own.likely_total:,.0f}. They are medians: for a total, "
            "add up the expected counts."
        )
    for rule in rules:
        findings.append(f"The naive rule {rule} {_what_it_does(rule)}.")
    return [*findings, *closer_totals(backtests)]


def _miss(scores: BacktestScores, backtest: Backtest) -> float:
    return abs(scores.expected_total - backtest.true_total)


def _error(male: float | None, years: str) -> str:
    if male is None:
        return (
            "The saved file holds only the mean error over all steps, and not that of these years. "
            "Fit the model again to see it."
        )
    return (
        f"MALE is the mean error of a paper on the log scale. In {years}, a paper's likely count "
        f"was off by a factor of {exp(male):.2f} on average (in 1 + citations). Some papers miss "
        "by far more."
    )
