"""The result record, and its place on disk."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self

import polars as pl
from pydantic import BaseModel, PrivateAttr

from citebench._support.arguments import check_value, plain
from citebench._support.files import atomic, digest, user_path, write_text
from citebench.errors import CitebenchError, unknown_name
from citebench.model import Model
from citebench.runs.origin import Origin
from citebench.tasks import Metrics

FORMAT = 1
_COMPRESSION_LEVEL = 10
# Slower, and a fifth smaller. Whoever asks for fewer digits wants small files.
_TIGHT_COMPRESSION_LEVEL = 19
_LONGEST_CAUSE = 200
# A record's name is a hash of its run, so the key under a name never changes and is read once.
_keys_by_name: dict[str, str] = {}


class Result(BaseModel):
    """The scores of one run, and all that is needed to repeat and compare it.

    docs/results.md explains every field.

    Attributes
    ----------
    metrics
        For `total` and each slice, its size `n` and its metrics by name. `result["total"]` is
        short for `result.metrics["total"]`.
    predictions
        The path of the stored predictions, or None. `table()` gives them either way.
    curves
        For each name that the model tracked while it trained, the pairs of step and value.
    """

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
    model_source: str = ""
    model_origin: Origin | None = None
    model_kind: str = ""
    model_summary: str = ""
    model_paper: str = ""
    model_authors: str = ""
    model_code: str = ""
    variant: str | None = None
    trials: int | None = None
    search: str | None = None
    whole_counts: bool = False
    configuration: str = ""
    settings: dict[str, Any] = {}
    changed_settings: dict[str, Any] = {}
    training_cuts: int = 0
    pretrained: str | None = None
    reduced_budget: str | None = None
    details: dict[str, Any] = {}
    # JSON has no NaN, so the value of a step that diverged is None.
    curves: dict[str, list[tuple[int, float | None]]] = {}

    versions: dict[str, str] = {}
    hardware: dict[str, Any] = {}
    peak_memory_mb: int | None = None

    _table: pl.DataFrame | None = PrivateAttr(None)
    _fitted: Model | None = PrivateAttr(None)
    _key_on_disk: str | None = PrivateAttr(None)

    def __getitem__(self, slice_name: str) -> dict[str, int | float | None]:
        if slice_name not in self.metrics:
            raise unknown_name("slice", slice_name, self.metrics)
        return self.metrics[slice_name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and dict(self) == dict(other)

    def __getstate__(self) -> dict[Any, Any]:
        # Many models cannot be pickled, and a result should still travel between processes.
        state = super().__getstate__()
        return state | {"__pydantic_private__": state["__pydantic_private__"] | {"_fitted": None}}

    @property
    def fitted(self) -> Model:
        """The fitted model, of a result that `citebench.run` returned in this process."""
        if self._fitted is None:
            raise CitebenchError("Only a result that citebench.run returns holds its model.")
        return self._fitted

    def table(self) -> pl.DataFrame:
        """The predictions, with the truth and the slices beside them."""
        if self._table is not None:
            return self._table
        try:
            return pl.read_parquet(str(self.predictions), glob=False)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise CitebenchError(
                f"The predictions {self.predictions} are missing or damaged."
            ) from error

    @property
    def comparison_key(self) -> str:
        """Equal for two results exactly when their scores can be compared."""
        setup = self.task, self.task_version, self.protocol, self.split, self.years
        return digest([*setup, self.targets, self.fingerprint])

    @property
    def key(self) -> str:
        """Equal for two results exactly when they are of the same run."""
        run = self.comparison_key, self.model, self.configuration, self.max_targets, self.seed
        labels = [self.variant, self.trials] if self.variant or self.trials else []
        tuning = [self.search, self.whole_counts] if self.search or self.whole_counts else []
        return digest([*run, *labels, *tuning])

    def path_in(self, out: Path) -> Path:
        """The record's place among the results in the folder `out`."""
        return out / self.task / self.data / self.model / f"{self._key_on_disk or self.key}.json"

    def stored_in(self, out: Path) -> list[Path]:
        """The records of this same run in the folder `out`, under whatever name they have."""
        key, records = self.key, self.path_in(out).parent.glob("[!.]*.json")
        possible = [path for path in records if _keys_by_name.get(path.name, key) == key]
        return [path for path in sorted(possible) if _key_at(path) == key]

    def with_fields(self, **fields: Any) -> Self:
        """A copy with other `fields`, checked as a stored record would be when it is read."""
        return self.model_validate_json(self.model_validate(dict(self) | fields).model_dump_json())

    def holding(self, table: pl.DataFrame | None, fitted: Model | None = None) -> Self:
        """A copy that keeps the `table` of its predictions and the `fitted` model in memory."""
        copy = self.model_copy()
        copy._table, copy._fitted = table, fitted
        return copy

    def store(self, out: Path) -> Self:
        """Write the predictions to the folder `out`, then the record, replacing the same run's.

        Returns the result with the path of its predictions.
        """
        record = self.path_in(out)
        predictions = record.with_suffix(".parquet")
        level = _TIGHT_COMPRESSION_LEVEL if self.digits else _COMPRESSION_LEVEL
        with atomic(predictions) as scratch:
            self.table().write_parquet(scratch, compression_level=level)
        stored = self.model_copy(update={"predictions": predictions.name})
        write_text(record, stored.model_dump_json(indent=1) + "\n")
        for earlier in set(self.stored_in(out)) - {record}:
            earlier.unlink(missing_ok=True)
            earlier.with_suffix(".parquet").unlink(missing_ok=True)
        return self.model_copy(update={"predictions": str(predictions)})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open the record at `path`, with `predictions` as a path from the working directory."""
        with reading_record(path, FORMAT, "a result record") as (file, fields):
            if "n" not in fields["metrics"]["total"]:
                raise KeyError("n")
            predictions = file.parent / Path(fields["predictions"]).name
            return cls.model_validate(fields | {"predictions": str(predictions)})._migrated()

    def _migrated(self) -> Self:
        """Release 0.1.0 hashed every setting, and what each text among them named, if anything.

        Where no file was named, the record holds all that today's configuration is made of.
        """
        no_files = {name: None for name, value in self.settings.items() if isinstance(value, str)}
        if self.configuration != digest([self.model_version, self.settings, no_files]):
            return self
        configuration = configuration_of(self.model_version, self.changed_settings, "")
        migrated = self.model_copy(update={"configuration": configuration})
        migrated._key_on_disk = self.key
        return migrated


@contextmanager
def reading_record(
    path: str | Path, latest_format: int, what: str
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Gives the file at a user's `path`, and its JSON, which has at most the `latest_format`.

    Within it, a field that is missing or wrong is an error that the file is not `what`.
    """
    file = user_path(check_value("path", path, str | Path))
    if not file.is_file():
        raise CitebenchError(f"There is no file {file}.")
    try:
        fields = json.loads(file.read_bytes())
        if fields["format"] > latest_format:
            raise CitebenchError(f"{file} was written by a newer citebench. Upgrade to open it.")
        yield file, fields
    except (ValueError, KeyError, TypeError) as error:
        cause = " ".join(str(error).split())[:_LONGEST_CAUSE]
        raise CitebenchError(f"{file} is not {what}: {cause}") from error


def configuration_of(version: str, changed_settings: dict[str, Any], source: str) -> str:
    """The hash of a model's `version`, its `changed_settings`, and the hash of its `source`."""
    return digest([version, changed_settings, source])


def shareable(value: Any) -> Any:
    """`value` as plain data for JSON. Records get shared, so a path is cut to its last part."""
    value = plain(value)
    if isinstance(value, dict):
        return {name: shareable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [shareable(item) for item in value]
    if isinstance(value, str | Path):
        return Path(value).name if Path(value).is_absolute() else str(value)
    return value


def results_folder(folder: str | Path | None) -> Path:
    """The user's `folder`; by default `leaderboards` or, where there is none, `results`."""
    if folder:
        return user_path(folder)
    return Path("leaderboards" if Path("leaderboards").is_dir() else "results")


def stored_results(folder: Path) -> dict[Path, Result]:
    """The records in a `folder`, by their paths. Having none is an error."""
    if found := {path: Result.load(path) for path in sorted(folder.glob("*/*/*/[!.]*.json"))}:
        return found
    raise CitebenchError(
        f"There are no results in {folder}. Make some with: citebench run ... --out {folder}"
    )


def _key_at(path: Path) -> str | None:
    """The key of a record that citebench put at `path`; None for a copy, or anything else."""
    with suppress(CitebenchError, OSError):
        result = Result.load(path)
        if result.path_in(Path()).name == path.name:
            _keys_by_name[path.name] = result.key
            return result.key
    return None
