"""Shows a model's training in TensorBoard.

pip install tensorboard
citebench run --task impact --model gnn --tracker examples/tensorboard_tracker.py:track
tensorboard --logdir runs
"""

from functools import cache

from torch.utils.tensorboard import SummaryWriter

import citebench

writer_for = cache(SummaryWriter)


def track(run: citebench.Result, step: int, values: dict[str, float]) -> None:
    writer = writer_for(f"runs/{run.task}/{run.data}/{run.model}/{run.key}")
    for name, value in values.items():
        writer.add_scalar(name, value, step)
    writer.flush()
