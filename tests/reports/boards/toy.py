"""A task from outside citebench, and results of it whose scores can be worked out by hand."""

import json
from pathlib import Path

import polars as pl

import citebench
from citebench import Metric, Result

TRUTH = [1.0, 2.0, 3.0, 4.0]
FOLDER = Path("results/toy/set")
MISS = (pl.col("prediction") - pl.col("truth")).abs()
GAP = Metric("gap", "Mean gap", lower_is_better=True, per_row=lambda table: MISS)
HITS = Metric("hits", "Hit rate", lower_is_better=False, per_row=lambda table: MISS == 0)
WORST = Metric(
    "worst",
    "Worst gap",
    lower_is_better=True,
    compute=lambda table: table.select(MISS).max().item(),
)


class Toy(citebench.Task):
    metrics = (GAP, HITS, WORST)
    ranked_by = "gap"
    baseline = "naive"


def store(model, predictions, *, truth=TRUTH, out="results", columns=(), **fields):
    """Stores a run of `model`. `predictions` is a list, or one number to add to each truth."""
    if not isinstance(predictions, list):
        predictions = [value + predictions for value in truth]
    ids = [f"p{number}" for number in range(len(truth))]
    table = pl.DataFrame({"id": ids, "truth": truth, "prediction": predictions} | dict(columns))
    defaults = {
        "task": "toy",
        "data": "set",
        "protocol": "strict",
        "split": "test",
        "task_version": 1,
        "ranked_by": Toy.ranked_by,
        "years": {},
        "targets": "targets",
        "fingerprint": "fingerprint",
        "simulated": False,
        "model_version": "1",
        "metrics": Toy.score(table),
    }
    return Result(model=model, **defaults | fields).holding(table).store(Path(out)).holding(None)


def store_errors(model, **misses):
    """Stores a run of `model` on each data set, which misses each truth by so much."""
    for data, miss in misses.items():
        store(model, miss, data=data)


def record_of(result):
    return Path(result.predictions).with_suffix(".json")


def edit(result, **fields):
    """Changes the stored record, as a person with an editor would."""
    path = record_of(result)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields), encoding="utf-8")


def read(path):
    return Path(path).read_text(encoding="utf-8")


def overall():
    """The rows of overall.csv, by name."""
    citebench.leaderboard()
    return {row["model"]: row for row in pl.read_csv("results/overall.csv").rows(named=True)}


def compared(*models, **options):
    return pl.read_csv(citebench.compare(models, format="csv", **options).encode())


def board_csv():
    citebench.leaderboard()
    return pl.read_csv(FOLDER / "board.csv")
