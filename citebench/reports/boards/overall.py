"""The overall ranking of a task's rows across windows. docs/ranking.md gives the method."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from statistics import fmean

from citebench.metrics import Metric
from citebench.metrics.bootstrap import Resampled, mean_of
from citebench.metrics.inference import Estimate, across_corpora
from citebench.metrics.metric import place_among
from citebench.reports.boards import windows
from citebench.reports.boards.board import Board
from citebench.reports.boards.entries import Entry, entries_of
from citebench.reports.boards.pairs import Pairs
from citebench.reports.boards.rows import group, side_of
from citebench.reports.boards.scales import Scale

# Scores that agree to so many decimals are a tie.
_TIE_DECIMALS = 10
# The exponential of more than this overflows.
_LARGEST_LOG = 700


class Ranking:
    """The rows of some `boards` of one task and group of corpora, ranked by the `metric`.

    If `only` has the keys of some rows, just those are listed and tested.

    Attributes
    ----------
    task, corpora
        The names of the task and of the group of corpora.
    windows, left_out
        The boards that count, and the others with the reason.
    baseline
        The naive baseline, or None if it did not run.
    ranked
        The entries that have every window, best first.
    unranked
        The others, with the most windows first.
    """

    def __init__(
        self, boards: Sequence[Board], metric: Metric, only: Collection[str] | None = None
    ) -> None:
        self.task = boards[0].first.task
        self.corpora = windows.corpora_of(boards[0])
        self.metric = metric
        self.left_out = windows.left_out(boards)
        self.windows = [board for board in boards if board not in self.left_out]
        self._scales = {each: self._scale(each) for each in boards[0].task.metrics}

        entries = entries_of(boards, self.windows)
        key = windows.baseline_of(self.windows)
        self.baseline = next((entry for entry in entries if entry.key == key), None)
        self._resampled = {entry: self._resampled_losses(entry) for entry in entries}
        shown = [entry for entry in entries if only is None or entry.key in only]
        shown.sort(key=lambda entry: (-len(entry.rows), self.loss(entry, metric) or 0))
        self.ranked = [entry for entry in shown if len(entry.rows) == len(self.windows)]
        self.unranked = shown[len(self.ranked) :]

    @property
    def title(self) -> str:
        """The task and its group of corpora."""
        if self.corpora == windows.ALL_DATA:
            return self.task
        return f"{self.task}, corpora {self.corpora}"

    @property
    def by_corpus(self) -> dict[str, list[Board]]:
        """The windows, by the name of their corpus."""
        return _by_corpus(self.windows)

    @property
    def best_by_side(self) -> dict[str, Entry]:
        """The best ranked entry that counts as a `baseline`, as `published` and as `original`."""
        return {side_of(entry.first): entry for entry in reversed(self.ranked)}

    @cached_property
    def pairs(self) -> Pairs[Entry]:
        """The tests among all ranked entries, for corpora in general."""
        return Pairs(self.ranked, self._difference)

    @cached_property
    def fixed_pairs(self) -> Pairs[Entry]:
        """The same for these very windows: only papers and seeds are left to chance."""
        return Pairs(self.ranked, partial(self._difference, fixed=True))

    @cached_property
    def beside(self) -> list[Metric]:
        """The other metrics that have a direction, and that every ranked entry has."""
        return [
            metric
            for metric, losses in self._ranked_losses.items()
            if metric != self.metric
            and metric.lower_is_better is not None
            and 0 < len(losses) == len(self.ranked)
        ]

    def is_geometric(self, metric: Metric) -> bool:
        """Whether the `metric` has an error, of which the geometric mean is taken."""
        return self._scales[metric].perfect is not None

    def has_skill(self, metric: Metric) -> bool:
        """Whether the baseline has an error by this `metric` on every window."""
        if self.baseline is None or len(self.baseline.rows) < len(self.windows):
            return False
        values = (board.value(row, metric) for board, row in self.baseline.rows.items())
        return all(value is not None and self._scales[metric].has_error(value) for value in values)

    def loss(self, entry: Entry, metric: Metric, among: Iterable[Board] = ()) -> float | None:
        """The mean loss of an `entry` by a `metric`, on its windows or on some `among` them."""
        losses = {}
        for board in among or entry.rows:
            if (value := board.value(entry.rows[board], metric)) is None:
                return None
            losses[board] = self._scales[metric].loss(value)
        return _mean_over_corpora(losses) if losses else None

    def mean(self, entry: Entry, metric: Metric, corpus: str | None = None) -> float | None:
        """The mean `metric` of an `entry`, on its own windows or on those of one `corpus`."""
        own = entry.windows(corpus)
        loss = self.loss(entry, metric, own) if own else None
        return None if loss is None else self._scales[metric].value(loss)

    def skill(self, entry: Entry, metric: Metric, corpus: str | None = None) -> float | None:
        """The skill of an `entry` by a `metric`, on its own windows or on those of one `corpus`."""
        own = entry.windows(corpus)
        if not (own and self.baseline and self.has_skill(metric)):
            return None
        loss, naive = (self.loss(each, metric, own) for each in (entry, self.baseline))
        return None if loss is None or naive is None else _skill(loss - naive)

    def score(self, entry: Entry, metric: Metric, corpus: str | None = None) -> float | None:
        """The `skill` of an `entry` by a `metric` on a `corpus`, or its `mean` if it has none."""
        return (self.skill if self.has_skill(metric) else self.mean)(entry, metric, corpus)

    def margin(self, first: Entry, second: Entry) -> float | None:
        """The distance between the scores of the `first` and the `second` entry."""
        one, other = (self.score(entry, self.metric) for entry in (first, second))
        return None if one is None or other is None else abs(one - other)

    def interval(self, entry: Entry, *, fixed: bool = False) -> tuple[float, float] | None:
        """The 95% interval of a ranked `entry`'s skill, in general or on these `fixed` windows.

        The baseline has none, since its skill is exactly 0.
        """
        if self.baseline is None or self.baseline is entry or not self.has_skill(self.metric):
            return None
        if (estimate := self._difference(entry, self.baseline, fixed=fixed)) is None:
            return None
        low, high = estimate.interval()
        return _skill(high), _skill(low)

    def rank(self, entry: Entry, metric: Metric) -> int | None:
        """The place of a ranked `entry` by a `metric`. Entries that tie share the better one."""
        if entry not in self.ranked:
            return None
        losses = self._ranked_losses[metric]
        return place_among(losses[entry], losses.values())

    def win_rate(self, entry: Entry, against: Iterable[Entry] = ()) -> float | None:
        """How often a ranked `entry` has the better score on a window, where a tie is half.

        That is `against` some other entries, or by default against all the ranked ones.
        """
        others = [other for other in against or self.ranked if other is not entry]
        if entry not in self.ranked or not others:
            return None
        shares = {}
        for board, row in entry.rows.items():
            margins = (board.loss(other.rows[board]) - board.loss(row) for other in others)
            shares[board] = fmean(map(_share_of_win, margins))
        return _mean_over_corpora(shares)

    @cached_property
    def _ranked_losses(self) -> dict[Metric, dict[Entry, float]]:
        """For each metric, the loss of each ranked entry that has one."""
        return {
            metric: {
                entry: round(loss, _TIE_DECIMALS)
                for entry in self.ranked
                if (loss := self.loss(entry, metric)) is not None
            }
            for metric in self._scales
        }

    def _scale(self, metric: Metric) -> Scale:
        values = (board.value(row, metric) for board in self.windows for row in board.rows)
        return Scale.of(metric, [value for value in values if value is not None])

    def _resampled_losses(self, entry: Entry) -> list[Resampled]:
        """Its mean loss on each corpus; nothing, unless it was resampled on every window."""
        if any(entry.rows.get(board) not in board.resampled for board in self.windows):
            return []
        loss = self._scales[self.metric].resampled_loss
        return [
            mean_of([loss(board.resampled[entry.rows[board]]) for board in boards])
            for boards in self.by_corpus.values()
        ]

    def _difference(self, first: Entry, second: Entry, *, fixed: bool = False) -> Estimate | None:
        if not (self._resampled[first] and self._resampled[second]):
            return None
        corpora = zip(self._resampled[first], self._resampled[second], strict=True)
        differences = [one - other for one, other in corpora]
        if fixed:
            return mean_of(differences).estimate()
        return across_corpora([difference.estimate() for difference in differences])


def rankings_of(
    boards: Iterable[Board], only: Mapping[str, Collection[str]] | None = None
) -> list[Ranking]:
    """A ranking for each task and group of corpora among the `boards` that have an order.

    `only` has, for each task, the keys of the rows to rank. By default all are ranked.
    """
    by_group = group(boards, lambda board: f"{board.first.task}\n{windows.corpora_of(board)}")
    return [
        Ranking(alike, metric, only[alike[0].first.task] if only else None)
        for alike in by_group.values()
        if (metric := alike[0].metric) and metric.lower_is_better is not None
    ]


def _by_corpus(boards: Iterable[Board]) -> dict[str, list[Board]]:
    return group(boards, lambda board: board.first.data)


def _mean_over_corpora(values: Mapping[Board, float]) -> float:
    """Each corpus weighs the same, however many windows it has."""
    return fmean(fmean(values[board] for board in own) for own in _by_corpus(values).values())


def _skill(log_ratio: float) -> float:
    return 1 - math.exp(min(log_ratio, _LARGEST_LOG))


def _share_of_win(margin: float) -> float:
    if round(margin, _TIE_DECIMALS) == 0:
        return 0.5
    return float(margin > 0)
