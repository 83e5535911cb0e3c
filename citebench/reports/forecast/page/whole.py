"""Puts the sections of the page together, and says what they leave out."""

from citebench.errors import count_of
from citebench.forecasting import Forecast
from citebench.forecasting.facts import CitationFacts
from citebench.reports.figures import predicted_against_true
from citebench.reports.forecast.backtest import backtest_blocks
from citebench.reports.forecast.explanations import share_blocks, what_if_blocks
from citebench.reports.forecast.page import groups, papers
from citebench.reports.forecast.page.summary import summary_blocks
from citebench.reports.forecast.page.trajectories import History, drawing_script
from citebench.reports.forecast.remarks import data_remarks
from citebench.reports.pages.blocks import Block, Figure, Heading, Items, Links
from citebench.reports.pages.html import html_page
from citebench.reports.pages.tables import Cell

# A paper takes about 400 bytes, and a browser holds all of them in memory.
MOST_PAPERS = 200_000


def forecast_page(title: str, forecast: Forecast, facts: CitationFacts) -> str:
    """The HTML page with this `title`, for a `forecast` with these `facts`."""
    history = History(forecast.table, facts)
    listed = forecast.table.head(MOST_PAPERS)
    sections = papers.paper_blocks(listed, forecast.table.height, facts)
    trajectories = {papers.ANCHOR: history.of_papers(listed)}
    latest = forecast.forecaster.provenance.backtest
    for number, grouping in enumerate(facts.groupings, 1):
        totals = forecast.totals_by[grouping.header]
        heading = groups.group_heading(grouping, number)
        sections += [heading, *groups.group_blocks(totals, grouping, latest, facts)]
        trajectories[heading.anchor] = history.of_groups(totals.head(groups.MOST_LISTED), grouping)
    sections += [
        *_backtest(forecast, facts),
        *_explanations(forecast, facts),
        Heading("The data", anchor="data"),
        Items(data_remarks(forecast, facts)),
        Heading("What is left out", anchor="left-out"),
        Items(_left_out(forecast, facts, history)),
    ]
    blocks = [*summary_blocks(forecast, facts, history), _contents(sections), *sections]
    return html_page(title, blocks, drawing_script(trajectories, history, facts.window))


def _contents(sections: list[Block]) -> Links:
    headings = [block for block in sections if isinstance(block, Heading) and block.anchor]
    links = [Cell(each.text.partition(":")[0], f"#{each.anchor}") for each in headings]
    return Links("On this page", links)


def _backtest(forecast: Forecast, facts: CitationFacts) -> list[Block]:
    blocks = backtest_blocks(forecast.forecaster.provenance.backtests)
    if facts.backtested is None:
        return blocks
    chart = predicted_against_true(facts.backtested["likely"], facts.backtested["true"])
    caption = (
        "The latest backtest: what papers received, by their likely count. "
        "Where the line lies above the diagonal, the forecast was too low."
    )
    return [*blocks, Figure(caption, chart)]


def _explanations(forecast: Forecast, facts: CitationFacts) -> list[Block]:
    table = forecast.table.drop_nulls(facts.window.column("expected"))
    if table.is_empty():
        return []
    parts = [name for name in forecast.fitted.PARTS if name in table.columns]
    return [*share_blocks(table, parts, facts), *what_if_blocks(table)]


def _left_out(forecast: Forecast, facts: CitationFacts, history: History) -> list[str]:
    window, papers_beyond = facts.window, forecast.table.height - MOST_PAPERS
    items = ["Papers that are not in the data yet have no forecast, and are in no total."]
    if papers_beyond > 0:
        items.append(
            f"The table lacks the {count_of(papers_beyond, 'paper')} with the lowest forecasts, "
            "to keep the page quick. The totals include them."
        )
    items += [
        f"The table by {header} lacks the {count_of(beyond, 'group')} with the lowest forecasts."
        for header, totals in forecast.totals_by.items()
        if (beyond := totals.height - groups.MOST_LISTED) > 0
    ]
    if history.years and history.years[0] > facts.corpus.first_counted_year:
        items.append(
            f"Trajectories begin in {history.years[0]}, with all earlier citations added up."
        )
    if history.years and not facts.corpus.is_counted().all():
        first = facts.corpus.first_counted_year
        items.append(f"Citations before {first} are unknown, and are in no trajectory.")
    if len(window.steps) < window.horizon:
        items.append(
            f"Only the sum for {window.label} is forecast, so the dashed lines are straight."
            + (" --task sequence forecasts each year." if history.years else "")
        )
    if not facts.groupings:
        items.append("--group-by adds totals by authors, institutions, venue or another column.")
    if "authors" not in forecast.totals_by:
        items.append(f"The search knows the first {papers.MOST_AUTHORS} authors of a paper.")
    return [*items, "Counts are rounded here. --output FILE writes all rows, with more digits."]
