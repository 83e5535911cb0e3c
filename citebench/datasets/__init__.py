"""What `--data` names: a registered data set, or a folder."""

from citebench.datasets.dataset import Data, Dataset, fetch, info, open_dataset

__all__ = ["Data", "Dataset", "fetch", "info", "open_dataset"]
