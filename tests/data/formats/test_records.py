from pathlib import Path

import pytest

from citebench.data.formats import records
from tests.data.sources import AMINER, CONTAINERS, write


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_records_are_the_same_wherever_a_block_ends(container):
    write("dblp.json", container(AMINER))
    for size in range(1, 200, 3):
        blocks = records.blocks(Path("dblp.json"), size)
        assert [item for block in blocks for item in block.decode(dict, False, [])] == AMINER
