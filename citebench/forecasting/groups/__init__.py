"""Papers in groups, such as authors, countries or departments, and the totals of each."""

from citebench.forecasting.groups.columns import header_of
from citebench.forecasting.groups.grouping import Grouping, grouping_of
from citebench.forecasting.groups.totals import is_totals_table, totals

__all__ = ["Grouping", "grouping_of", "header_of", "is_totals_table", "totals"]
