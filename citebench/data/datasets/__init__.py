"""What `--data` names: a registered data set, an imported one, or a path."""

from citebench.data.datasets.dataset import Data, Dataset, fetch, open_dataset

__all__ = ["Data", "Dataset", "fetch", "open_dataset"]
