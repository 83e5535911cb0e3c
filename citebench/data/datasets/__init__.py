"""What `--data` names: a registered data set, an imported one, or a path."""

from citebench.data.datasets.dataset import Data, Dataset, open_dataset
from citebench.data.datasets.inputs import is_input
from citebench.data.datasets.named import fetch

__all__ = ["Data", "Dataset", "fetch", "is_input", "open_dataset"]
