"""What a sweep did."""

from dataclasses import dataclass, field
from pathlib import Path

from citebench.runs import Result


@dataclass
class Summary:
    """What a sweep did.

    Attributes
    ----------
    ran, current
        The results that it made, and those that it found stored.
    failed
        The cause of each run's failure, under a description of the run.
    unsuitable
        The same for the runs whose data lacks what the model needs. They are no failures.
    pending
        The runs that a dry run would do, or that it was too late to start.
    pruned
        The records that it deleted, or that a dry run would.
    """

    ran: list[Result] = field(default_factory=list)
    current: list[Result] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    unsuitable: dict[str, str] = field(default_factory=dict)
    pending: list[str] = field(default_factory=list)
    pruned: list[Path] = field(default_factory=list)
