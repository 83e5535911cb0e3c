"""Picks papers by a salted hash of the id, so that no choice depends on other papers or a seed."""

from hashlib import blake2b

import numpy as np
import polars as pl

from citebench.data.corpus import Floats

_HASH_BITS = 64
_BITS_OF_A_FLOAT = 53


def lottery(ids: pl.Series, salt: str) -> Floats:
    """A fixed number in [0, 1) for each of the `ids`. Another `salt` gives unrelated numbers."""
    texts = (f"{salt}:{name}".encode() for name in ids.to_list())
    hashes = b"".join([blake2b(text, digest_size=_HASH_BITS // 8).digest() for text in texts])
    whole_numbers = np.frombuffer(hashes, "<u8") >> (_HASH_BITS - _BITS_OF_A_FLOAT)
    return whole_numbers / 2.0**_BITS_OF_A_FLOAT
