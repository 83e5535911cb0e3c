"""Models put to use: forecasts of a user's corpus, the sources of their papers, and clusters of their citations."""

from citebench.forecasts.outcome import Forecast
from citebench.forecasts.verb import predict

__all__ = ["Forecast", "predict"]
