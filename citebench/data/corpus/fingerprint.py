"""A hash of data's content, whatever files it came from."""

import hashlib
from collections.abc import Iterable
from io import BytesIO
from typing import Any

import polars as pl
from numpy.typing import NDArray


def fingerprint(tables: Iterable[pl.DataFrame], whole_numbers: Iterable[NDArray[Any]] = ()) -> str:
    content = hashlib.sha256()
    for table in tables:
        for part in table.iter_slices(50_000):
            text = BytesIO()
            part.write_ndjson(text)
            content.update(text.getbuffer())
    for numbers in whole_numbers:
        content.update(numbers.astype("<i4").tobytes())
    return content.hexdigest()[:16]
