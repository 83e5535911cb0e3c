"""Picks papers by a salted hash of the id, so that no choice depends on other papers or a seed."""

from hashlib import blake2b

import numpy as np
import polars as pl

from citebench.corpus import Floats

VALIDATION_SHARE = 0.15


def lottery(ids: pl.Series, salt: str) -> Floats:
    """A fixed number in [0, 1) for each id."""
    prefix = f"{salt}:"
    hashes = b"".join([blake2b((prefix + name).encode(), digest_size=8).digest() for name in ids.to_list()])
    return (np.frombuffer(hashes, "<u8") >> 11) / 2.0**53
