"""The scale on which the scores of different corpora can be averaged."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from citebench.metrics import Metric
from citebench.metrics.bootstrap import Resampled

# A perfect score has no logarithm.
_LEAST_ERROR = 1e-12


@dataclass(frozen=True)
class Scale:
    """Turns a metric's values into losses, which add up and of which lower is better.

    An error's loss is its logarithm, so that the mean is geometric. A metric without a known
    perfect value has no error, and is averaged as it is.

    Attributes
    ----------
    sign
        1 if lower values are better, and otherwise -1.
    perfect
        The value without any error, or None.
    """

    sign: int
    perfect: float | None

    @classmethod
    def of(cls, metric: Metric, values: Iterable[float]) -> "Scale":
        """The scale of a `metric` that has these `values`. None of them lies beyond perfect."""
        sign = 1 if metric.lower_is_better else -1
        perfect = metric.perfect
        if perfect is None and metric.lower_is_better:
            perfect = 0
        if perfect is None or any(sign * (value - perfect) < -_LEAST_ERROR for value in values):
            return cls(sign, None)
        return cls(sign, perfect)

    def has_error(self, value: float) -> bool:
        """Whether the `value` has an error above 0, by which another can be divided."""
        return self.perfect is not None and self.sign * (value - self.perfect) > _LEAST_ERROR

    def loss(self, value: float) -> float:
        """The loss of a `value`."""
        if self.perfect is None:
            return self.sign * value
        return math.log(max(self.sign * (value - self.perfect), _LEAST_ERROR))

    def resampled_loss(self, score: Resampled) -> Resampled:
        """The loss of a `score`, with its noise."""
        if self.perfect is None:
            return score.mapped(self.loss(score.value), self.sign)
        slope = 1 / (score.value - self.perfect) if self.has_error(score.value) else 0
        return score.mapped(self.loss(score.value), slope)

    def value(self, loss: float) -> float:
        """The value that has this `loss`."""
        if self.perfect is None:
            return self.sign * loss
        return self.perfect + self.sign * math.exp(loss)
