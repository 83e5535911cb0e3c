"""Models put to use. A task's `Predictor` turns a `PredictRequest` into a `Forecast`.

What comes back is tables and typed facts. `citebench.reports.forecast` puts them into words.
"""

from citebench.forecasting.forecast import Forecast
from citebench.forecasting.predictor import Predictor, PredictRequest
from citebench.forecasting.saved import Provenance

__all__ = ["Forecast", "PredictRequest", "Predictor", "Provenance"]
