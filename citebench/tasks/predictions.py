"""Checks predictions against a task's targets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import ArrayLike, DTypeLike, NDArray

from citebench._support.files import user_path
from citebench._support.frames import Frame, as_frame
from citebench.data.corpus.build import require_columns
from citebench.data.corpus.columns import clean_ids
from citebench.data.formats.table import read_table
from citebench.errors import CallError, PredictionsError, first_few

SCORED = "^(prediction|lower|upper|feature_.*)$"


def as_array(name: str, given: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """What a user has `given`, as an array of that `dtype`. Messages call it `name`."""
    if hasattr(given, "detach"):  # a tensor, which may have a gradient or be on a GPU
        given = given.detach().cpu()
    try:
        return np.asarray(given, dtype)
    except (TypeError, ValueError) as error:
        raise CallError(f"{name} is no array of numbers: {error}") from error


def answer_columns(
    ids: pl.Series, shape: tuple[int, ...], prediction: ArrayLike, columns: Mapping[str, ArrayLike]
) -> dict[str, NDArray[Any]]:
    """A model's `prediction` and `columns`, in the `shape` of the targets with these `ids`."""
    arrays = {}
    for name, given in {"prediction": prediction, **columns}.items():
        dtype = np.float64 if name == "prediction" else None
        values = as_array(name, _in_order_of(ids, name, given), dtype)
        if values.shape not in {(), shape[1:], shape}:
            raise CallError(f"{name} has the shape {values.shape}, not {shape}")
        arrays[name] = np.broadcast_to(values, shape)
    return arrays


def _in_order_of(ids: pl.Series, name: str, given: Any) -> Any:
    """pandas' series and frames may be labelled with ids, and then need not be in order."""
    index: Any = getattr(given, "index", None)
    if getattr(index, "inferred_type", None) != "string" or index.tolist() == ids.to_list():
        return given
    if not index.is_unique or set(index) != set(ids):
        raise CallError(f"the index of {name} must hold the id of each target once")
    return given.loc[ids.to_list()]


def read_predictions(source: str | Path | Frame, key: tuple[str, ...]) -> pl.DataFrame:
    """The `key` and the scored columns of a user's `source`: a CSV or Parquet file, or a table."""
    if not isinstance(source, str | Path):
        table = as_frame(source, "The predictions")
    elif "slot" in key and Path(source).suffix.lower() == ".json":
        table = _submission(user_path(source))
    else:
        table = read_table(user_path(source), key)
    if "prediction" not in table.columns:
        # `predict` calls a reference's prediction its score.
        table = table.rename({"score": "prediction"}, strict=False)
    require(table, (*key, "prediction"))
    return table.select(*key, pl.col(SCORED)).with_columns(clean_ids(table["id"]))


def _submission(path: Path) -> pl.DataFrame:
    """The KDD Cup's format: a list of scores for each paper."""
    try:
        papers = msgspec.json.decode(path.read_bytes(), type=dict[str, list[float]])
    except ValueError as error:
        raise PredictionsError(
            f"{path} does not map each paper to a list of scores: {error}"
        ) from error
    rows = [
        (paper, slot, score)
        for paper, scores in papers.items()
        for slot, score in enumerate(scores)
    ]
    return pl.DataFrame(
        rows, {"id": pl.String, "slot": pl.Int64, "prediction": pl.Float64}, orient="row"
    )


def join_truth(
    predictions: pl.DataFrame, truth: pl.DataFrame, key: tuple[str, ...]
) -> pl.DataFrame:
    """The `truth` with the `predictions` beside it, matched by `key`.

    Anything but one finite number for each target is an error.
    """
    require(predictions, (*key, "prediction"))
    if taken := sorted((set(predictions.columns) & set(truth.columns)) - set(key)):
        raise PredictionsError(
            f"The predictions have a column {taken[0]!r}, a name that the task uses."
        )
    if opaque := predictions.select(pl.col(pl.Object)).columns:
        raise PredictionsError(
            f"The column {opaque[0]!r} holds Python objects, which cannot be stored."
        )
    numbers = [_whole_numbers(predictions[name]) for name in key if name != "id"]
    table = predictions.with_columns(
        pl.col("id").cast(pl.String), *numbers, *map(_numbers, predictions.select(pl.col(SCORED)))
    )
    crossed = pl.col("lower") > pl.col("upper") if has_intervals(table) else pl.lit(False)
    faults = {
        "not finite (NaN, infinite or empty)": table.filter(
            ~pl.all_horizontal(pl.col(SCORED).is_finite().fill_null(False))
        ),
        "given with `lower` above `upper`": table.filter(crossed),
        "given more than once": table.filter(~pl.struct(key).is_first_distinct()),
    }
    # Most models answer in the order of the query, which leaves nothing to match.
    is_in_order = table.select(key).equals(truth.select(key))
    if not is_in_order:
        faults["missing"] = truth.join(table, on=key, how="anti", maintain_order="left")
        faults["for papers that are no targets"] = table.join(
            truth, on=key, how="anti", maintain_order="left"
        )
    for fault, rows in faults.items():
        if rows.height:
            keys = (row[0] if len(key) == 1 else row for row in rows.select(key).iter_rows())
            raise PredictionsError(
                f"Predictions are {fault}: {rows.height:,} of them, such as {first_few(keys)}."
            )
    if is_in_order:
        return truth.hstack(table.drop(key))
    return truth.join(table, on=key, how="left", maintain_order="left")


def has_intervals(table: pl.DataFrame) -> bool:
    """Whether a `table` holds `lower` and `upper`, the ends of an 80% interval."""
    return {"lower", "upper"} <= set(table.columns)


def require(table: pl.DataFrame, columns: tuple[str, ...]) -> None:
    """Raise if a `table` of predictions lacks one of the `columns`."""
    require_columns(table, columns, "The table of predictions", PredictionsError)


def _whole_numbers(column: pl.Series) -> pl.Series:
    numbers = _numbers(column)
    whole = numbers.cast(pl.Int64, strict=False)
    if len(wrong := column.filter((whole != numbers).fill_null(True))):
        raise PredictionsError(
            f"Column {column.name!r} must hold whole numbers, not {first_few(wrong)}."
        )
    return whole


def _numbers(column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Float64)
    if column.dtype != pl.String:
        raise PredictionsError(f"Column {column.name!r} holds {column.dtype}, not numbers.")
    text = column.str.strip_chars()
    numbers = text.cast(pl.Float64, strict=False)
    if len(wrong := text.filter(numbers.is_null() & (text != ""))):
        raise PredictionsError(
            f"Column {column.name!r} holds {first_few(wrong)}. "
            "Write numbers with a decimal point and nothing else."
        )
    return numbers
