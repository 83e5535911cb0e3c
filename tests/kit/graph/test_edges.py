import numpy as np
import pytest

from citebench.kit.graph.edges import number_distinct


@pytest.mark.parametrize("seed", range(5))
def test_keys_are_numbered_by_first_appearance(seed):
    keys = np.random.default_rng(seed).integers(300, size=seed * 200) << 8 * seed
    order = list(dict.fromkeys(keys))
    numbers, firsts = number_distinct(keys)
    assert numbers.tolist() == [order.index(key) for key in keys]
    assert keys[firsts].tolist() == order
