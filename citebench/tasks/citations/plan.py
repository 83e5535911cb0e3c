"""Which years, and which of their papers, a forecasting task trains on, validates on and scores."""

from collections.abc import Sequence
from dataclasses import dataclass

# A share of the papers: those whose number in a fixed lottery lies from its first to its second.
Share = tuple[float, float]
_VALIDATION = 0.15
EVERY_PAPER: Share = (0.0, 1.0)
HELD_OUT: Share = (0.0, _VALIDATION)
NOT_HELD_OUT: Share = (_VALIDATION, 1.0)
# Where the held-out papers are scored, the same fraction of the others takes their place.
_SECOND_VALIDATION = _VALIDATION + _VALIDATION * (1 - _VALIDATION)


@dataclass(frozen=True)
class Plan:
    """The observation years of a task.

    Attributes
    ----------
    horizon
        How many years the labels cover.
    train
        Training observes this year and any before it.
    valid
        The years of the validation examples, newest first.
    test
        The years that are scored, oldest first.
    scores_held_out
        The scored papers are those that the test holds out of training.
    """

    horizon: int
    train: int
    valid: Sequence[int]
    test: Sequence[int]
    scores_held_out: bool = False

    @property
    def holds_out(self) -> bool:
        """Where training and validation observe the same year, they must not share papers."""
        return self.valid[0] == self.train

    @property
    def last_training_year(self) -> int:
        """The latest cut that training may see, with what part of its labels has ended."""
        # The later cuts would show the scored labels, or a published protocol's validation years.
        if self.scores_held_out or not self.holds_out:
            return self.train
        return self.train + self.horizon - 1

    @property
    def shares(self) -> dict[str, Share]:
        """The papers of `train`, `valid` and `test`."""
        if self.scores_held_out:
            return {
                "train": (_SECOND_VALIDATION, 1.0),
                "valid": (_VALIDATION, _SECOND_VALIDATION),
                "test": HELD_OUT,
            }
        if self.holds_out:
            return {"train": NOT_HELD_OUT, "valid": HELD_OUT, "test": EVERY_PAPER}
        return dict.fromkeys(("train", "valid", "test"), EVERY_PAPER)
