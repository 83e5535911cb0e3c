"""The curves of a training, thinned to at most about a hundred points each."""

import math
from dataclasses import dataclass, field

# Points lie closer at the start, since validation may stop a training long before its last step.
_EVEN_POINTS = 80
_GAP_SHARE = 0.25


@dataclass
class Curve:
    """The values of one quantity over a training. A checkpoint holds it, so it survives a resume.

    Attributes
    ----------
    points
        Pairs of a step and a value.
    total, count
        The sum and the number of the values since the last point.
    """

    points: list[tuple[int, float]] = field(default_factory=list)
    total: float = 0.0
    count: int = 0

    def add(self, value: float) -> None:
        """Count a `value` towards the next point."""
        self.total += value
        self.count += 1

    def is_due(self, step: int, steps: int) -> bool:
        """Whether `step` is far enough from the last point, in a training of so many `steps`."""
        last = self.points[-1][0] if self.points else 0
        return step - last >= min(_GAP_SHARE * last, math.ceil(steps / _EVEN_POINTS))

    def close(self, step: int) -> float:
        """Make the mean of the values since the last point the point of `step`, and return it."""
        mean = self.total / self.count
        self.points.append((step, mean))
        self.total, self.count = 0.0, 0
        return mean
