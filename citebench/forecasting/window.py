"""The calendar years of a forecast, which its columns are named after."""

from dataclasses import dataclass

import polars as pl

from citebench.data.corpus import Floats, Ints

# What a forecast calls the columns of a model's answer.
COUNT_HEADERS = {"prediction": "likely", "expected": "expected", "lower": "low", "upper": "high"}


def span(first: int, last: int, joiner: str = "-") -> str:
    """The years from `first` to `last` with a `joiner` between them, or just the one year."""
    return str(first) if first == last else f"{first}{joiner}{last}"


@dataclass(frozen=True)
class Window:
    """The years from `first` on. Each of the `steps` is a number of years that gets a count."""

    first: int
    steps: tuple[int, ...]

    @property
    def horizon(self) -> int:
        """How many years it has."""
        return self.steps[-1]

    @property
    def last(self) -> int:
        """Its last year."""
        return self.first + self.horizon - 1

    @property
    def label(self) -> str:
        """Its years, as in 2025-2029."""
        return span(self.first, self.last)

    def column(self, name: str, step: int | None = None) -> str:
        """The header of the count with this `name` through a `step`, by default the last."""
        return f"{name}_{span(self.first, self.first + (step or self.horizon) - 1, '_')}"

    def rows(
        self, ids: pl.Series, years: Ints, counts: dict[str, Floats], model: str
    ) -> pl.DataFrame:
        """A row for each of the `ids`, with its year among the `years` and its `model`.

        Each of the `counts` has the shape (papers, steps), and may begin with steps not asked for.
        """
        columns = {
            self.column(header, step): values
            for name, header in COUNT_HEADERS.items()
            if name in counts
            for step, values in zip(self.steps, counts[name].T[-len(self.steps) :], strict=True)
        }
        columns |= {name: counts[name][:, -1] for name in counts if name not in COUNT_HEADERS}
        return pl.DataFrame({"id": ids, "year": years, **columns}).with_columns(model=pl.lit(model))
