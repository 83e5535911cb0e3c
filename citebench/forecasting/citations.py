"""A forecast of the citations of a user's papers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from citebench._support.progress import log
from citebench.data.corpus import Corpus, Floats
from citebench.data.datasets import Dataset
from citebench.errors import CitebenchError
from citebench.forecasting import explain, sheet
from citebench.forecasting.backtest import backtest
from citebench.forecasting.forecaster import Forecaster, forecast
from citebench.forecasting.newcomers import Newcomers, lagged
from citebench.forecasting.outcome import Forecast
from citebench.forecasting.saved import Fitted, SavedForecaster
from citebench.registry import registry
from citebench.runs.configured import ConfiguredModel
from citebench.tasks import Options
from citebench.tasks.citations.years import LONGEST_DEFAULT_HORIZON

# For new papers, where the model that was asked for does no cold start. It needs no download.
_STAND_IN = "trees"


@dataclass
class CitationForecast:
    """`choice` does `task`. `papers` is a file of new papers, for cold start."""

    task: str
    choice: ConfiguredModel
    dataset: Dataset[Corpus]
    shelf: SavedForecaster
    max_targets: int | None
    papers: Path | None
    group_by: str | None

    def make(self, wanted_horizon: int | None) -> Forecast:
        corpus, cold = self.dataset.corpus, self.task == "cold-start"
        self._remarks = corpus.remarks()
        unfinished = Newcomers.of(corpus)
        self._new = new = Newcomers.read(self.papers, corpus) if self.papers else unfinished
        if cold and not len(new):
            raise CitebenchError(
                f"{self.dataset.name!r} has no paper after {corpus.last_full_year}. "
                "Give the new papers with --papers FILE."
            )
        papers, extras = (new.papers, new.extras) if cold else (corpus.papers, corpus.extras)
        groups = sheet.groups_of(papers, extras, self.group_by)
        self._lagged = lagged(corpus, new.joined(unfinished)) if len(new) else corpus
        main = Forecaster(self.choice, self._lagged if cold else corpus, self.max_targets)
        tested, self._loaded = None, bool(self.shelf.models)
        if "backtest" not in self.shelf.facts:
            year, horizon = self._backtest_years(main, wanted_horizon)
            self.shelf.facts["backtest"], tested = backtest(
                self.shelf, main, self.task, year, horizon
            )
            self.shelf.facts |= {
                "horizon": horizon,
                "data": self.dataset.name,
                "year": corpus.last_full_year,
            }
        elif (
            self.shelf.facts["data"] == self.dataset.name
            and self.shelf.facts["year"] > corpus.last_full_year
        ):
            raise CitebenchError(
                f"The saved model has seen {self.dataset.name!r} through {self.shelf.facts['year']}, "
                f"so it cannot forecast from {corpus.last_full_year}."
            )
        else:
            self._remarks.append(
                f"The model was fitted and backtested on {self.shelf.facts['data']!r}, "
                f"through {self.shelf.facts['year']}."
            )
        horizon = self.shelf.facts["horizon"]
        if wanted_horizon not in {None, horizon}:
            raise CitebenchError(
                f"The saved model forecasts {horizon} years, not {wanted_horizon}."
            )
        first = (
            int(new.papers["year"].to_numpy().min()) if self.papers else corpus.last_full_year + 1
        )
        window = sheet.Window(
            first, tuple(range(1, horizon + 1)) if self.task == "sequence" else (horizon,)
        )
        if late := int((new.papers["year"] >= first + horizon).sum()):
            beyond = f"{late:,} papers appear only after {window.label()}"
            if self.papers:
                raise CitebenchError(
                    f"In {self.papers}, {beyond}. Forecast them from a file of their own."
                )
            self._remarks.append(f"{beyond}, and so have 0.")
        rows = [] if cold else [self._established(main, window)]
        rows += self._newcomers(window) if len(new) else []
        table = sheet.forecast_table(
            corpus, papers, pl.concat(rows, how="diagonal_relaxed"), window, groups
        )
        made = Forecast(
            f"Forecast of {self.dataset.name} for {window.label()}",
            table,
            backtest=self.shelf.facts["backtest"],
        )
        made.totals = (
            None
            if groups is None
            else sheet.totals(table, groups, window, tested, made.backtest["years"])
        )
        if not cold and corpus.is_counted(since := corpus.last_full_year - horizon + 1).all():
            received = corpus.citation_counts(since, corpus.last_full_year).sum()
            self._remarks.insert(
                0,
                f"For comparison, they received {received:,} in {sheet.span(since, corpus.last_full_year)}.",
            )
        made.summary = explain.summary(
            made, self.choice.name, window, self._remarks, simulated=corpus.simulated
        )
        made.details = explain.details(
            made, corpus, window, tested, self.choice.model_type.PARTS, groups
        )
        return made

    def _backtest_years(self, forecaster: Forecaster, wanted: int | None) -> tuple[int, int]:
        """The latest year that can be scored, at the longest horizon that the corpus allows."""
        corpus, longest = (
            forecaster.corpus,
            wanted or self.dataset.horizon or LONGEST_DEFAULT_HORIZON,
        )
        for horizon in range(longest, 0, -1):
            try:
                plan = forecaster.task.make_plan(
                    Dataset(self.dataset.name, corpus), Options(horizon=horizon)
                )
                if self.task == "cold-start" and plan.test[0] not in corpus.years:
                    raise CitebenchError(
                        f"{self.dataset.name!r} has no paper of {plan.test[0]} to backtest on."
                    )
            except CitebenchError as error:
                if not wanted and horizon > 1:
                    continue
                if self.task == "cold-start":  # the cause speaks of the years of the lagged corpus
                    raise CitebenchError(
                        f"{self.dataset.name!r} has too few papers whose first years are counted, "
                        f"to backtest new papers at a horizon of {horizon}."
                    ) from error
                raise
            else:
                break
        if horizon < longest:
            self._remarks.append(
                f"The corpus is too short to backtest more than {horizon} years ahead, so that is the horizon."
            )
        return plan.test[0], horizon

    def _fitted(self, forecaster: Forecaster, horizon: int) -> Fitted:
        def fit() -> Fitted:
            if self._loaded:
                self._remarks.append(
                    f"The saved file lacks a model for new papers over {horizon} years, so one was fitted now."
                )
            log.info("Fitting %s on all full years", forecaster.choice.name)
            return forecaster.fit(self.shelf, forecaster.corpus.last_full_year, horizon)

        return self.shelf.get(f"{forecaster.choice.spec.task} {horizon}", fit)

    def _established(self, forecaster: Forecaster, window: sheet.Window) -> pl.DataFrame:
        query = forecaster.query(forecaster.corpus.last_full_year, window.steps[-1])
        answer = forecast(self._fitted(forecaster, query.horizon), query)
        columns = {name: values[:, -len(window.steps) :] for name, values in answer.items()}
        return window.rows(query.ids, query.corpus.years, columns, self.choice.name)

    def _newcomers(self, window: sheet.Window) -> list[pl.DataFrame]:
        """A paper that appears later in the window has fewer of its years."""
        forecaster = Forecaster(self._cold_choice(), self._lagged, self.max_targets)
        year, name = self._lagged.last_full_year, forecaster.choice.name
        query = forecaster.query(year, 1)
        born = query.ids.replace_strict(
            *self._new.joined(Newcomers.of(self.dataset.corpus)).papers.select("id", "year")
        ).to_numpy()
        spans = np.array(window.steps) - (born - window.first).clip(0)[:, None]
        columns: dict[str, Floats] = {
            name: np.zeros(spans.shape) for name in ("prediction", "expected")
        }
        for span in np.unique(spans[spans > 0]).tolist():
            if not np.isin(
                np.arange(self._lagged.first_counted_year, year - span + 1), self._lagged.years
            ).any():
                self._remarks.append(
                    f"{len(self._new):,} papers after {year - 1} have no forecast: "
                    f"no paper's first {span} years are counted, to learn from."
                )
                return [pl.DataFrame({"id": query.ids, "year": born})]
            for column, values in forecast(
                self._fitted(forecaster, span), forecaster.query(year, span)
            ).items():
                columns[column] = np.where(spans == span, values, columns.get(column, 0))
        self._remarks.append(
            f"{len(self._new):,} papers after {year - 1} are forecast by {name} as new papers, "
            f"from what was known at the end of {year - 1}."
        )
        rows = [window.rows(query.ids, born, columns, name)]
        if (
            self.papers
            and window.first not in self.dataset.corpus.years
            and len(peers := forecaster.query(year - 1, window.steps[-1]))
        ):
            # The corpus has no paper of their year, so they are ranked among its latest, as these stood when new.
            answer = forecast(self._fitted(forecaster, peers.horizon), peers)
            rows.append(window.rows(peers.ids, np.full(len(peers), window.first), answer, name))
        return rows

    def _cold_choice(self) -> ConfiguredModel:
        if self.task == "cold-start":
            return self.choice
        name = self.choice.spec.name
        if "cold-start" not in registry().tasks_of(name):
            return ConfiguredModel.of("cold-start", _STAND_IN)
        fields = type(ConfiguredModel.of("cold-start", name).settings).model_fields
        return ConfiguredModel.of(
            "cold-start",
            name,
            self.choice.settings.model_dump(
                mode="json", exclude_defaults=True, include=set(fields)
            ),
        )
