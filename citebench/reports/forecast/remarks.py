"""What a reader should know of a forecast's data, and of how it was made."""

from citebench.errors import count_of
from citebench.forecasting import Forecast
from citebench.forecasting.facts import CitationFacts, NewcomerFacts
from citebench.forecasting.table import FEWEST_PEERS
from citebench.forecasting.window import Window

NO_MERIT = (
    "A forecast of citations is no measure of merit. Citations follow a field's size, fashion and "
    "an author's network as much as a paper's worth. Do not use these figures to judge a paper or "
    "a person."
)
_ONLY_WITHIN = (
    "Citations from papers outside the corpus are not forecast, and for an export they are usually "
    "the majority."
)


def coverage_remarks(facts: CitationFacts) -> list[str]:
    """The citations and the papers that a forecast with these `facts` lacks, if there are any."""
    corpus, newcomers = facts.corpus, facts.newcomers
    remarks = []
    if not corpus.counted and corpus.dropped.unknown_id:
        option = "without --no-counts" if corpus.is_fetched else "with --lookup"
        remarks.append(f"{_ONLY_WITHIN} An import {option} counts them too.")
    if newcomers and newcomers.uncounted_years:
        remarks.append(
            f"There is no forecast for {count_of(newcomers.papers, 'paper')} after "
            f"{corpus.last_full_year}: the counts cover no paper's first "
            f"{count_of(newcomers.uncounted_years, 'year')}."
        )
    return remarks


def data_remarks(forecast: Forecast, facts: CitationFacts) -> list[str]:
    """Which counts and models made a `forecast` with these `facts`, and why cells are empty."""
    window = facts.window
    remarks = facts.corpus.remarks()
    if facts.is_shortened:
        remarks.append(
            f"The corpus is too short to backtest more than {count_of(window.horizon, 'year')} "
            "ahead, so that is the horizon."
        )
    forecast_papers = forecast.table.drop_nulls(window.column("expected"))
    if without := forecast_papers["percentile_in_year"].null_count():
        remarks.append(
            f"The percentile is empty for {count_of(without, 'paper')}, since it takes "
            f"{FEWEST_PEERS} papers of the same year."
        )
    if facts.is_loaded:
        saved = forecast.forecaster.provenance
        remarks.append(f"The model was fitted on {saved.data!r}, through {saved.year}.")
    if facts.is_partly_refitted:
        remarks.append("The saved file lacks a model for these new papers, so one was fitted.")
    if facts.newcomers and not facts.newcomers.uncounted_years:
        remarks += _newcomer_remarks(facts.newcomers, facts.corpus.last_full_year, window)
    return remarks


def _newcomer_remarks(newcomers: NewcomerFacts, year: int, window: Window) -> list[str]:
    papers = f"{count_of(newcomers.papers, 'paper')} after {year}"
    remarks = [
        f"{newcomers.model} forecasts {papers} as new, from what was known at the end of {year}."
    ]
    if newcomers.after_window:
        late = count_of(newcomers.after_window, "paper")
        remarks.append(f"The forecast is 0 for {late} dated after {window.last}.")
    return remarks
