from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import citebench
from tests.reports.browsing import find

pytestmark = pytest.mark.slow
PAPERS, GROUPS = "#papers + p + .table", "#groups-1 + p + figure + .table"


def visit(browser):
    browser.get(Path("report.html").absolute().as_uri())
    WebDriverWait(browser, 10, 0.05).until(lambda _: find(browser, ".sparkline"))


def each(browser, selector, expression="textContent"):
    script = f"return [...document.querySelectorAll(arguments[0])].map(each => each.{expression})"
    return browser.execute_script(script, selector)


def numbers_by_year(browser):
    return each(
        browser, ".detail tr:has(td)", "childNodes.values().map(c => c.textContent).toArray()"
    )


def test_the_search_finds_a_paper_beyond_the_first_rows_by_title_or_author(predict, desktop):
    predict()
    visit(desktop)
    assert len(each(desktop, f"{PAPERS} .sparkline")) == 25
    search = find(desktop, f"{PAPERS} [type=search]")
    search.send_keys("NO01")
    assert each(desktop, f"{PAPERS} td.name") == ["Study no01"]
    search.clear()
    search.send_keys("zoe")
    assert each(desktop, f"{PAPERS} td.name") == ["Study no03"]
    assert len(each(desktop, f"{PAPERS} .sparkline .band")) == 1


def test_papers_are_filtered_by_year_and_venue_and_groups_are_searched(predict, desktop):
    predict(group_by="authors")
    visit(desktop)
    year, venue = map(Select, desktop.find_elements("css selector", f"{PAPERS} select"))
    year.select_by_visible_text("2018")
    venue.select_by_visible_text("VIS-J")
    assert each(desktop, f"{PAPERS} td.name") == [f"Study no{n}" for n in (39, 37, 35, 33, 31)]
    find(desktop, f"{GROUPS} [type=search]").send_keys("marsh")
    assert each(desktop, f"{GROUPS} td.name") == ["Zoë Marsh"]
    find(desktop, f"{GROUPS} td.name").click()
    assert numbers_by_year(desktop)[-1][:3] == ["2021-2023, expected", "18", "36"]


def test_a_trajectory_goes_on_from_the_citations_so_far(predict, desktop):
    """Paper 5 has 30 citations, and 45 to 90 at the end. The drawing spans 2009-2023."""
    predict("sequence")
    visit(desktop)
    find(desktop, f"{PAPERS} [type=search]").send_keys("no05")

    def drawn(name):
        (points,) = each(desktop, f".sparkline .{name}", "getAttribute('points')")
        pairs = [map(float, point.split(",")) for point in points.split()]
        return [(round(2009 + 14 * x / 128), round(90 * (30 - y) / 28)) for x, y in pairs]

    assert drawn("past") == [(2017, 0), (2018, 10), (2019, 20), (2020, 30)]
    assert drawn("ahead") == [(2020, 30), (2021, 40), (2022, 50), (2023, 60)]
    assert drawn("band")[3:5] == [(2023, 90), (2023, 45)]

    find(desktop, ".sparkline").send_keys(Keys.ENTER)
    assert numbers_by_year(desktop)[2:4] == [
        ["2020", "10", "30", ""],
        ["2021, expected", "10", "40", "35 to 50"],
    ]
    find(desktop, ".detail form button").click()
    WebDriverWait(desktop, 10, 0.05).until(lambda _: not each(desktop, ".detail"))


def test_a_paper_far_down_a_long_table_has_its_trajectory_and_stays_text(predict, desktop):
    markup = '</script><img src=x onerror="document.title=1">'
    papers = pl.DataFrame({"id": range(1100), "year": 2010, "title": [markup, *["Other"] * 1099]})
    counts = papers.select("id", count=pl.col("id") + 1).join(
        pl.DataFrame({"year": range(2010, 2021)}), how="cross"
    )
    predict(data=citebench.build_corpus(papers, counts=counts, last_full_year=2020))
    visit(desktop)
    find(desktop, f"{PAPERS} [type=search]").send_keys("onerror")
    find(desktop, ".sparkline").click()
    assert each(desktop, ".detail b") == [markup]
    assert numbers_by_year(desktop)[-1] == ["2021-2023, expected", "3", "14", "13 to 17"]
    assert each(desktop, "img") == []


def test_new_papers_share_one_scale(predict, desktop, small):
    class Ranked(citebench.Model):
        def predict(self, query):
            counts = 2.0 ** (query.rows - query.rows.max())
            return query.answer(8 * counts, expected=8 * counts)

    predict("cold-start", Ranked, replace(small, last_full_year=2019))
    visit(desktop)
    lines = each(desktop, ".sparkline .ahead", "getAttribute('points')")
    assert lines[:2] == ["0,30 128,2", "0,30 128,16"]


def test_nothing_is_wider_than_a_phone(predict, phone):
    predict(group_by="venue")
    visit(phone)
    assert phone.execute_script("return document.documentElement.scrollWidth") == 360
    for table in (PAPERS, GROUPS, "#backtest + .table"):
        scroller = find(phone, f"{table} .scroll")
        assert scroller.get_property("scrollWidth") == scroller.get_property("clientWidth")
    shown = each(phone, f"{PAPERS} th:not([hidden])")
    assert shown == ["Paper", "Trajectory", "Expected 2021-2023"]
    assert min(each(phone, ".dots i", "offsetWidth")) > 0

    find(phone, f"{PAPERS} td.name").click()
    detail = find(phone, ".detail")
    assert "120 to 480" in detail.text
    assert detail.get_property("scrollWidth") == detail.get_property("clientWidth")
