"""What the boosted trees of all tasks share."""

from typing import Any

from citebench import Settings

# Stands for unknown. It is below every real value, so a split can set it apart; a column of NaN
# alone could not be binned.
UNKNOWN = -100
_SHARE_OF_FEATURES = 0.3


class BoostingSettings(Settings):
    """The settings of boosted trees. Each model gives them its own defaults.

    Attributes
    ----------
    rounds
        The number of trees.
    learning_rate
        The factor on each tree.
    leaves, min_leaf
        The most leaves in a tree, and the fewest examples in a leaf.
    """

    rounds: int
    learning_rate: float
    leaves: int
    min_leaf: int

    def booster_options(self, seed: int) -> dict[str, Any]:
        """The arguments of scikit-learn's histogram boosters but `max_iter`, for a `seed`."""
        return {
            "learning_rate": self.learning_rate,
            "max_leaf_nodes": self.leaves,
            "min_samples_leaf": self.min_leaf,
            "max_features": _SHARE_OF_FEATURES,
            "early_stopping": False,
            "random_state": seed,
        }
