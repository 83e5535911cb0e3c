"""Tests between all pairs of rows. Nothing else decides who is said to beat whom."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Generic, Protocol, TypeVar

from citebench.metrics.inference import SIGNIFICANT, Estimate, benjamini_hochberg
from citebench.reports.boards.labels import briefly_listed, listed, p_as_text


class _Named(Protocol):
    @property
    def name(self) -> str: ...


Ranked = TypeVar("Ranked", bound=_Named)


class Pairs(Generic[Ranked]):
    """The tests among some `rows`, best first, corrected for the false discovery rate.

    `difference` gives the estimate of one row's score minus another's, or None if there is none.
    All pairs form one family, because the data decide which pairs a reader looks at.

    Attributes
    ----------
    differences
        The estimate for each pair that has one, with the better row first.
    """

    def __init__(
        self, rows: Sequence[Ranked], difference: Callable[[Ranked, Ranked], Estimate | None]
    ) -> None:
        self._rows = rows
        self.differences = {
            pair: estimate for pair in combinations(rows, 2) if (estimate := difference(*pair))
        }
        raw = [estimate.p_value() for estimate in self.differences.values()]
        self._corrected = dict(zip(self.differences, benjamini_hochberg(raw), strict=True))

    def p_value(self, first: Ranked, second: Ranked) -> float | None:
        """The corrected p-value of the `first` and `second` row, or None if they have no test."""
        return self._corrected.get((first, second), self._corrected.get((second, first)))

    def beats(self, first: Ranked, second: Ranked) -> bool:
        """Whether the `first` row is better than the `second`, and the test says so."""
        return self._corrected.get((first, second), 1) < SIGNIFICANT

    def verdict(self, first: Ranked, second: Ranked) -> str:
        """For a table's cell: whether the test tells the `first` and `second` row apart."""
        if (p_value := self.p_value(first, second)) is None:
            return ""
        return f"{'yes' if p_value < SIGNIFICANT else 'cannot tell'}, {p_as_text(p_value)}"

    def about_the_best(self) -> list[str]:
        """Sentences on whether the best row is the leader; none if it has no test."""
        best, *others = self._rows
        if others and all(self.beats(best, other) for other in others):
            return [f"{best.name} is the leader: it beats every other row."]
        if close := self._not_told_from(best, others):
            return [f"{best.name} has the best score, but the test cannot tell it from {close}."]
        return []

    def about(self, row: Ranked, others: Iterable[Ranked]) -> list[str]:
        """Sentences on which of the `others` a `row` beats, and which it is not told from."""
        others = list(others)
        sentences = []
        if beaten := [other.name for other in others if self.beats(row, other)]:
            sentences.append(f"{row.name} beats {listed(beaten)}.")
        if close := self._not_told_from(row, others):
            sentences.append(f"The test cannot tell {row.name} from {close}.")
        return sentences

    def _not_told_from(self, row: Ranked, others: list[Ranked]) -> str:
        names = [other.name for other in others if (self.p_value(row, other) or 0) >= SIGNIFICANT]
        return briefly_listed(names, "or") if names else ""
