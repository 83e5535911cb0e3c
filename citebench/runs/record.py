"""The result record, and its place on disk."""

import json
from pathlib import Path
from typing import Any, Literal, Self

import polars as pl
from pydantic import BaseModel

from citebench._support.files import atomic, digest, write_text
from citebench.errors import CitebenchError
from citebench.metrics import LOWER_IS_BETTER
from citebench.tasks import Metrics

FORMAT = 1


class Result(BaseModel):
    """The scores of one run, and all that is needed to repeat and compare it. See docs/results.md."""

    format: int = FORMAT
    task: str
    data: str
    model: str
    seed: int = 0
    protocol: Literal["strict", "published"]
    split: str
    metrics: Metrics = {}
    seconds: dict[str, float] = {}
    predictions: str | None = None
    digits: int | None = None

    task_version: int
    ranked_by: str | None
    years: dict[str, int]
    targets: str
    max_targets: int | None = None
    fingerprint: str
    simulated: bool
    data_facts: dict[str, Any] = {}
    data_credit: str = ""
    remarks: list[str] = []

    model_version: str = ""
    model_kind: str = ""
    model_summary: str = ""
    variant: str | None = None
    trials: int | None = None
    configuration: str = ""
    settings: dict[str, Any] = {}
    changed_settings: dict[str, Any] = {}
    training_cuts: int = 0
    pretrained: str | None = None
    reduced_budget: str | None = None
    details: dict[str, Any] = {}

    versions: dict[str, str] = {}
    hardware: dict[str, Any] = {}
    peak_memory_mb: int | None = None

    @property
    def comparison_key(self) -> str:
        """Equal for two results exactly when their scores can be compared."""
        return digest(
            [
                self.task,
                self.task_version,
                self.protocol,
                self.split,
                self.years,
                self.targets,
                self.fingerprint,
            ]
        )

    @property
    def key(self) -> str:
        """Names the result's files. It differs between any two runs that are not the same."""
        labels = [self.variant, self.trials] if self.variant or self.trials else []
        return digest(
            [
                self.comparison_key,
                self.model,
                self.configuration,
                self.max_targets,
                self.seed,
                *labels,
            ]
        )

    @property
    def loss(self) -> float:
        """The ranking metric, with the sign that makes lower better; infinite if it is undefined."""
        value = self.metrics["total"].get(self.ranked_by or "")
        return (
            float("inf")
            if value is None
            else value
            if self.ranked_by in LOWER_IS_BETTER
            else -value
        )

    def path_in(self, out: Path) -> Path:
        """The record's place among the results in `out`."""
        return out / self.task / self.data / self.model / f"{self.key}.json"

    def table(self) -> pl.DataFrame:
        """The stored predictions."""
        try:
            return pl.read_parquet(str(self.predictions), glob=False)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise CitebenchError(
                f"The predictions {self.predictions} are missing or damaged."
            ) from error

    def with_fields(self, **fields: Any) -> Self:
        """A copy with other values, checked as a stored record would be when it is read."""
        return self.model_validate_json(self.model_validate(dict(self) | fields).model_dump_json())

    def store(self, out: Path, predictions: pl.DataFrame) -> Self:
        """Write the predictions, then the record that names them. Returns the record with their path."""
        path = self.path_in(out).with_suffix(".parquet")
        with atomic(path) as scratch:
            predictions.write_parquet(scratch, compression_level=10)
        stored = self.model_copy(update={"predictions": path.name})
        write_text(path.with_suffix(".json"), stored.model_dump_json(indent=1) + "\n")
        return self.model_copy(update={"predictions": str(path)})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a stored record, with `predictions` as a path from the working directory."""
        path = Path(path)
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] > FORMAT:
                raise CitebenchError(
                    f"{path} was written by a newer citebench. Upgrade to open it."
                )
            if "total" not in fields["metrics"] or "n" not in fields["metrics"]["total"]:
                raise KeyError("total")
            return cls.model_validate(
                fields | {"predictions": str(path.parent / Path(fields["predictions"]).name)}
            )
        except (ValueError, KeyError, TypeError) as error:
            raise CitebenchError(
                f"{path} is not a result record: {' '.join(str(error).split())[:200]}"
            ) from error


def results_folder(folder: str | Path | None) -> Path:
    """By default `leaderboards` or, where there is none, `results`."""
    return Path(folder or ("leaderboards" if Path("leaderboards").is_dir() else "results"))


def stored_results(folder: Path) -> dict[Path, Result]:
    """The records in a folder, by their paths. Having none is an error."""
    if found := {path: Result.load(path) for path in sorted(folder.glob("*/*/*/[!.]*.json"))}:
        return found
    raise CitebenchError(
        f"There are no results in {folder}. Make some with: citebench run ... --out {folder}"
    )
