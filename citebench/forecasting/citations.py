"""The predictor of the tasks that forecast citations: backtest, fit on all full years, forecast."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from citebench._support.files import digest
from citebench.data.corpus import Corpus, rows_of
from citebench.data.corpus.fingerprint import fingerprint
from citebench.data.datasets import open_dataset
from citebench.errors import CitebenchError, count_of
from citebench.forecasting import advice
from citebench.forecasting.backtest import IDENTITY, backtest, backtest_years
from citebench.forecasting.cautions import cautions_of
from citebench.forecasting.facts import CitationFacts, NewcomerFacts
from citebench.forecasting.fitting import Fitter, citation_task
from citebench.forecasting.forecast import Forecast
from citebench.forecasting.forecaster import WindowForecaster
from citebench.forecasting.groups import Grouping, grouping_of, totals
from citebench.forecasting.newcomers import Newcomers, lagged, name_of
from citebench.forecasting.predictor import Predictor, PredictRequest
from citebench.forecasting.saved import FittedModel, Provenance
from citebench.forecasting.table import forecast_table, is_forecast_table
from citebench.forecasting.uncertainty import Uncertainty
from citebench.forecasting.window import Window
from citebench.registry import registry
from citebench.runs.configured import ConfiguredModel
from citebench.tasks.citations.base import CitationTask, corpus_provides
from citebench.tasks.citations.years import LONGEST_DEFAULT_HORIZON


class CitationPredictor(Predictor):
    """Forecasts the years after the last full one, for a `request` of any `CitationTask`."""

    noun = "forecast"

    def __init__(self, request: PredictRequest) -> None:
        super().__init__(request)
        self._task = task = citation_task(request.task)
        self._dataset = open_dataset(request.data, request.last_full_year, holds="corpus")
        self._corpus: Corpus = self._dataset.corpus
        name = self._dataset.name
        if not (request.loaded and task.targets_are_new):
            advice.require_citations(self._corpus, name, request.data)
            advice.require_a_full_year(self._corpus, name)
        if not request.loaded:
            advice.require_enough_links(self._corpus, name, request.data)
            request.model.require_of(name, partial(corpus_provides, self._corpus))
        self._longest = request.horizon or self._dataset.horizon or LONGEST_DEFAULT_HORIZON
        self._needs_examples = request.model.model_type.NEEDS_EXAMPLES

        # The papers of an unfinished year are peers of those that the user gives.
        self._newcomers = self._with_peers = Newcomers.of(self._corpus)
        if request.papers is not None:
            self._newcomers = Newcomers.read(request.papers, self._corpus)
            self._with_peers = self._newcomers.joined(self._with_peers)

        if not task.targets_are_new:
            self._fitter = Fitter(request, task, self._corpus, self._dataset.fingerprint)
        elif len(self._newcomers):
            self._fitter = self._fitter_for_newcomers(task)
        else:
            raise CitebenchError(
                f"{name!r} has no paper after {self._corpus.last_full_year}. "
                "Give the new papers with --papers FILE."
            )

    @classmethod
    def is_own_table(cls, columns: Sequence[str]) -> bool:
        """Whether these `columns` are those of a forecast of citations."""
        return is_forecast_table(columns)

    def predict(self) -> Forecast:
        """The forecast, with its backtest."""
        request, loaded = self.request, self.request.loaded
        targets = self._newcomers if self._task.targets_are_new else self._corpus
        groupings = [self._grouping(column) for column in request.group_by]

        if loaded:
            provenance, backtested = loaded.provenance, loaded.backtested
            window = self._window(self._saved_horizon(provenance))
        else:
            years, tested = self._backtest_years()
            window = self._window(tested if self._needs_examples else self._longest)
            provenance, backtested = self._backtested(years, tested, window)

        models = dict(loaded.models) if loaded else {}
        rows, newcomers = self._rows(window, models)
        table = forecast_table(self._corpus, targets.papers, rows, window, groupings)
        latest, known = provenance.backtest, self._among_own_papers(backtested)
        # How well the level of other data was foreseen says nothing of this one's.
        is_of_own_papers = self._was_backtested_here(provenance, known)
        uncertainty = Uncertainty.of(window, provenance.backtests if is_of_own_papers else [])
        past = None if latest is None or known is None else (known, latest.years)
        sums = {
            each.header: totals(table, each, uncertainty, past, fractional=request.fractional)
            for each in groupings
        }
        facts = CitationFacts(
            corpus=self._corpus,
            window=window,
            groupings=groupings,
            is_fractional=request.fractional,
            cautions=cautions_of(table, self._corpus, window, latest, backtested),
            backtested=backtested,
            other_data=None if is_of_own_papers else provenance.data,
            received=self._received(table["id"], window.horizon),
            is_shortened=loaded is None and window.horizon < self._longest,
            is_loaded=loaded is not None,
            is_partly_refitted=loaded is not None and len(models) > len(loaded.models),
            newcomers=newcomers,
        )
        forecaster = replace(request.forecaster(models, provenance), backtested=backtested)
        total = uncertainty.total(table)
        return Forecast(table, self._dataset.name, forecaster, sums, facts=facts, total=total)

    def _backtested(
        self, years: list[int], horizon: int, window: Window
    ) -> tuple[Provenance, pl.DataFrame | None]:
        """The backtests at some `years`, and the papers of the first of them."""
        done = [backtest(self._fitter, year, horizon) for year in years]
        latest, papers = done[0] if done else (None, None)
        provenance = Provenance(
            self._dataset.name,
            self._corpus.last_full_year,
            window.horizon,
            latest,
            earlier_backtests=[scores for scores, _ in done[1:]],
        )
        return provenance, papers

    def _grouping(self, column: str) -> Grouping:
        """The corpus is grouped too where only new papers are forecast, for the backtest."""
        tables = [(self._corpus.papers, self._corpus.extras)]
        if self.request.papers is not None:
            tables.insert(0, (self._newcomers.papers, self._newcomers.extras))
        return grouping_of(column, tables)

    def _among_own_papers(self, backtested: pl.DataFrame | None) -> pl.DataFrame | None:
        """A loaded backtest may be of other data, where the same ids mean other papers."""
        if backtested is None or not self.request.loaded:
            return backtested
        return backtested.join(self._corpus.papers, IDENTITY, "semi", nulls_equal=True)

    def _was_backtested_here(self, provenance: Provenance, known: pl.DataFrame | None) -> bool:
        """Whether any backtested paper is `known`. Without the papers, the data's name decides."""
        return provenance.data == self._dataset.name if known is None else not known.is_empty()

    def _backtest_years(self) -> tuple[list[int], int]:
        """The years of the backtests, and their horizon: the longest that would do.

        A model that needs no examples forecasts the whole horizon, however little was backtested.
        """
        shortest = (self.request.horizon or 1) if self._needs_examples else 1
        horizons = range(self._longest, shortest - 1, -1)
        try:
            return backtest_years(self._fitter, self._dataset.name, horizons)
        except CitebenchError as error:
            if not self._needs_examples:
                return [], 0
            step = advice.for_no_backtest(self._corpus, self.request.data)
            if shortest > 1:
                step = "Without --horizon, the longest that can be backtested is taken."
            raise CitebenchError(f"{error} {step}") from error

    def _saved_horizon(self, saved: Provenance) -> int:
        if not (saved.year and saved.horizon):
            raise CitebenchError("The saved forecaster lacks its years. Save it again.")
        if saved.data == self._dataset.name and saved.year > self._corpus.last_full_year:
            raise CitebenchError(
                f"The saved model has seen {saved.data!r} through {saved.year}, "
                f"so it cannot forecast from {self._corpus.last_full_year}."
            )
        saved.require_horizon(self.request.horizon)
        return saved.horizon

    def _window(self, horizon: int) -> Window:
        steps = tuple(range(1, horizon + 1)) if self._task.stepwise else (horizon,)
        if self.request.papers is None:
            window = Window(self._corpus.last_full_year + 1, steps)
            if self._task.targets_are_new and self._after(window) == len(self._newcomers):
                raise CitebenchError(f"{self._dataset.name!r} has no paper of {window.label}.")
            return window
        window = Window(int(self._newcomers.papers["year"].to_numpy().min()), steps)
        if late := self._after(window):
            raise CitebenchError(
                f"The window {window.label} ends before {late:,} of {name_of(self.request.papers)} "
                "appear. Forecast those on their own."
            )
        return window

    def _after(self, window: Window) -> int:
        return int((self._newcomers.papers["year"] > window.last).sum())

    def _rows(
        self, window: Window, models: dict[str, FittedModel]
    ) -> tuple[pl.DataFrame, NewcomerFacts | None]:
        forecaster = WindowForecaster(self._fitter, self.request.model, window, models)
        parts = []
        if not self._task.targets_are_new:
            parts.append(forecaster.established_rows())
            if not len(self._newcomers):
                return parts[0], None
            task = citation_task(self._task.new_papers_task)
            fitter = self._fitter_for_newcomers(task)
            forecaster = WindowForecaster(fitter, self._model_for_newcomers(models), window, models)

        rows, uncounted = forecaster.newcomer_rows(self._with_peers)
        if uncounted and self._task.targets_are_new:
            raise CitebenchError(
                f"The counts of {self._dataset.name!r} cover no paper's first "
                f"{count_of(uncounted, 'year')}, so there is nothing to learn of new papers from. "
                "Add earlier papers with their counts, or --load a forecaster of a larger corpus."
            )
        parts.append(rows)
        lacks_peers = self.request.papers is not None and window.first not in self._corpus.years
        if lacks_peers and not uncounted:
            parts += forecaster.peer_rows()
        name = forecaster.model.name
        facts = NewcomerFacts(len(self._newcomers), self._after(window), name, uncounted)
        return pl.concat(parts, how="diagonal_relaxed"), facts

    def _fitter_for_newcomers(self, task: type[CitationTask]) -> Fitter:
        corpus, new = self._corpus, self._with_peers
        # Hashing the lagged corpus itself would read all its text.
        of_new = fingerprint([new.papers, new.references])
        identity = digest([self._dataset.fingerprint, corpus.last_full_year, of_new])
        return Fitter(self.request, task, lagged(corpus, new), identity)

    def _model_for_newcomers(self, models: dict[str, FittedModel]) -> ConfiguredModel:
        """The requested model with those of its settings that apply, or else the stand-in.

        If the fitted `models` have one already it stays, whatever the requested model does today.
        """
        model, task = self.request.model, self._task.new_papers_task
        for fitted in models.values():
            if fitted.configured.spec.task == task:
                return fitted.configured
        if task not in registry().tasks_of(model.spec.name):
            return ConfiguredModel.of(task, self._task.new_papers_model)
        fields = ConfiguredModel.of(task, model.spec.name).model_type.Settings.model_fields
        shared = model.settings.model_dump(mode="json", exclude_defaults=True, include=set(fields))
        return ConfiguredModel.with_settings_in_effect(task, model.spec.name, shared)

    def _received(self, ids: pl.Series, years: int) -> int | None:
        corpus = self._corpus
        since = corpus.last_full_year - years + 1
        if self._task.targets_are_new or not corpus.is_counted(since).all():
            return None
        counts = corpus.citation_counts(since, corpus.last_full_year)
        return int(counts[rows_of(ids, corpus.papers["id"])].sum())
