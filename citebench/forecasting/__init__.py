"""Models put to use: forecasts of a user's corpus, the sources of their papers, and clusters of their citations."""

from citebench.forecasting.outcome import Forecast

__all__ = ["Forecast"]
