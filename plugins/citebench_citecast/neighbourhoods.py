"""How the papers around a paper are doing: its references, its citers, or its colleagues'."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from citebench import Floats, Ints
from citebench_citecast.standing import Standing, log_ratio

# The weight of a year's papers relative to the next year's.
_MEMORY = 0.5
# Imagined evidence of an average paper, which draws the mean of a small neighbourhood towards 0.
_PRIOR = 0.5
_FADED_PRIOR = 0.3
_LEAST_EVIDENCE = 1e-9


class Neighbourhoods:
    """Each paper sends a message, and a neighbourhood is described by the sum of its papers'.

    Parameters
    ----------
    standing
        That of all papers of the cut.
    youngest
        Papers under this age do not count as neighbours.
    """

    def __init__(self, standing: Standing, youngest: int) -> None:
        age = standing.field.age
        counted = age >= youngest
        new = counted & (age <= max(youngest, 1))
        evidence = standing.evidence
        fading = _MEMORY**age * counted
        recent = _centred(standing.recent, evidence)
        amounts = {
            "papers": counted,
            "faded papers": fading,
            "new papers": new * counted.sum() / max(new.sum(), 1),
            "evidence": evidence,
            "faded evidence": evidence * fading,
            "received": standing.received,
            "typical": standing.typical,
        }
        leads = {
            "recent lead": evidence * recent,
            "lasting lead": evidence * _centred(standing.lasting, evidence),
            "faded recent lead": evidence * fading * recent,
        }
        messages = amounts | leads
        self._names = list(messages)
        self._amounts = list(amounts)
        self._messages = np.column_stack([each.astype(np.float32) for each in messages.values()])

    def of_links(self, links: sparse.csr_array) -> Iterator[Floats]:
        """The features of the papers that each row of `links`, (rows, papers), points to."""
        return self._describe(links @ self._messages)

    def of_colleagues(self, groups: sparse.csr_array, rows: Ints) -> Iterator[Floats]:
        """For some `rows`, the features of the other papers in their `groups`, (papers, groups)."""
        own = groups[rows]
        with_own = own @ (groups.T @ self._messages)
        return self._describe(with_own - np.diff(own.indptr)[:, None] * self._messages[rows])

    def _describe(self, table: Floats) -> Iterator[Floats]:
        """How many the neighbours are and how new, how well they do, and whether that is rising."""
        sums = dict(zip(self._names, table.T, strict=True))
        # Taking a paper's own message away can leave a rounding error below 0.
        sums |= {name: sums[name].clip(0) for name in self._amounts}
        yield np.log1p(sums["papers"])
        yield np.log1p(sums["faded papers"])
        yield log_ratio(sums["new papers"], sums["papers"], 1)
        yield sums["recent lead"] / (sums["evidence"] + _PRIOR)
        yield sums["faded recent lead"] / (sums["faded evidence"] + _FADED_PRIOR)
        yield log_ratio(sums["received"], sums["typical"], 1)
        yield (sums["recent lead"] - sums["lasting lead"]) / (sums["evidence"] + _PRIOR)


def _centred(values: Floats, weights: Floats) -> Floats:
    return values - values @ weights / max(weights.sum(), _LEAST_EVIDENCE)
