"""Hard negatives: papers near a target in the citation graph, with another level of impact."""

from collections.abc import Iterator

import numpy as np

from citebench import Ints
from citebench.kit.graph.schema import CITERS, REFERENCES
from citebench.kit.graph.timeline import YearGraph

POOL = 2


class Negatives:
    """Draws negatives among the training targets `rows` of a `graph`, which have these `levels`.

    Tiers are walked on demand, never stored.
    """

    def __init__(self, graph: YearGraph, rows: Ints, levels: Ints) -> None:
        self._citers, self._references = graph.edges[CITERS], graph.edges[REFERENCES]
        self._levels = np.full(len(graph), -1)
        self._levels[rows] = levels
        self._of_other_level = {level: rows[levels != level] for level in np.unique(levels)}

    @property
    def exist(self) -> bool:
        """False if all targets have one level."""
        return len(self._of_other_level) > 1

    def tiers(self, target: int) -> Iterator[Ints]:
        """Candidates co-cited with a `target`, sharing a reference, citing it, cited, and all."""
        citers, references = (
            edges.src[edges.ptr[target] : edges.ptr[target + 1]]
            for edges in (self._citers, self._references)
        )
        for first, then in (
            (citers, self._references),
            (references, self._citers),
            (citers, None),
            (references, None),
        ):
            papers = then.take(first).src if then and len(first) else first
            levels = self._levels[papers]
            others = papers[(levels >= 0) & (levels != self._levels[target])]
            yield np.unique(others) if len(others) > 1 else others
        yield self._of_other_level[self._levels[target]]

    def draw(self, target: int, rng: np.random.Generator) -> int:
        """A negative for a `target`: `rng` fills a pool of two, tier by tier, and picks one."""
        pool: list[int] = []
        for tier in filter(len, self.tiers(target)):
            drawn = tier[rng.choice(len(tier), min(len(tier), POOL), replace=False)]
            pool = [*pool, *(int(paper) for paper in drawn if paper not in pool)][:POOL]
            if len(pool) == POOL:
                break
        return pool[rng.integers(len(pool))]
