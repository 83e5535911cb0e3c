from itertools import pairwise
from pathlib import Path

import pytest
from selenium.webdriver.support.wait import WebDriverWait

from citebench.reports.pages.blocks import Command
from citebench.reports.pages.dot_plot import Dot, DotPlot
from citebench.reports.pages.html import html_page
from citebench.reports.pages.tables import Cell, Column, Table
from tests.reports.browsing import choose, click, find, texts

pytestmark = pytest.mark.slow
MARKUP = '</script><img src=x onerror="document.title=1">'
TABLE = Table(
    [
        "#",
        "Model",
        Column("Score", "How good it is.", highest_first=True),
        Column("Seconds", group="Cost", wide_screens=True),
        *(Column(f"Slice number {number}", group="Slices") for number in range(9)),
    ],
    [
        [rank, name, score, seconds, *["0.123"] * 9]
        for rank, name, score, seconds in [
            ("1", "Müller's net", "0.5", "1,200.0"),
            ("2", "deep net", "", "30.0"),
            ("3", "trees", "-0.25", "4.0"),
            ("4", "deep trees", "10.0", "4.0"),
        ]
    ],
    search="Search",
    filters={"Kind": ["net", "net", "tree", "tree"], "All alike": ["same"] * 4},
)


def visit(browser, *blocks):
    Path("page.html").write_text(html_page("Title", blocks), encoding="utf-8")
    browser.get(Path("page.html").absolute().as_uri())


def after_layout(browser):
    """Waits for two frames, in which a page learns whether its tables fit."""
    script = "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0])))"
    browser.execute_async_script(script)


def test_numbers_sort_by_value_with_empty_cells_last(desktop):
    visit(desktop, TABLE)
    click(desktop, "Score")
    assert texts(desktop, "td.rank") == ["4", "1", "3", "2"]
    assert texts(desktop, "th[aria-sort=descending]") == ["Score"]
    click(desktop, "Score")
    assert texts(desktop, "td.rank") == ["3", "1", "4", "2"]
    click(desktop, "Seconds")
    assert texts(desktop, "td.rank") == ["3", "4", "2", "1"]
    assert texts(desktop, "th[aria-sort]") == ["Seconds"]


def test_decimals_within_text_sort_by_value(desktop):
    rows = [[f"p = {p_value}"] for p_value in ("0.5", "0.054", "0.13")] + [["p < 0.001"]]
    visit(desktop, Table(["Test"], rows))
    click(desktop, "Test")
    assert texts(desktop, "td") == ["p < 0.001", "p = 0.054", "p = 0.13", "p = 0.5"]


def test_a_long_table_shows_all_its_rows_and_keeps_its_headings_in_view(desktop):
    headers, row = [*TABLE.headers, *TABLE.headers[4:]], [*TABLE.rows[0], *"123456789"]
    visit(desktop, Table(headers, [row] * 60))
    box, heading = find(desktop, ".scroll"), find(desktop, "th")
    after_layout(desktop)
    assert box.get_property("clientHeight") == box.get_property("scrollHeight")
    desktop.execute_script("scrollTo(0, 600)")
    assert heading.rect["y"] == pytest.approx(600, abs=1)

    click(desktop, "Slices")
    after_layout(desktop)
    assert box.rect["height"] < 800
    desktop.execute_script("arguments[0].scrollTo(200, 300)", box)
    assert box.get_property("scrollLeft") == 200
    assert heading.rect["y"] == pytest.approx(box.rect["y"], abs=2)


def test_a_dot_plot_of_hours_and_of_moments_fits_a_phone(phone):
    dots = [Dot(Cell("slow"), 9900, "9,900.0"), Dot(Cell("quick"), 0.1, "0.1")]
    visit(phone, DotPlot("Time", "Seconds", dots))
    assert phone.execute_script("return document.documentElement.scrollWidth") == 360
    ticks = [tick.rect for tick in phone.find_elements("css selector", ".axis div span")]
    assert len(ticks) == 6
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(ticks))


def test_the_search_and_a_filter_both_hold(desktop):
    visit(desktop, TABLE)
    assert len(texts(desktop, "select")) == 1
    find(desktop, "[type=search]").send_keys("DEEP")
    assert texts(desktop, "td.name") == ["deep net", "deep trees"]
    choose(desktop, "Kind", "tree")
    assert texts(desktop, "td.name") == ["deep trees"]
    assert texts(desktop, "[role=status]") == ["Rows that match: 1 of 4"]
    choose(desktop, "Kind", "all")
    assert texts(desktop, "td.name") == ["deep net", "deep trees"]


def test_the_search_takes_words_in_any_order_and_without_accents(desktop):
    visit(desktop, TABLE)
    find(desktop, "[type=search]").send_keys("net muller")
    assert texts(desktop, "td.rank") == ["1"]


def test_a_wide_screen_begins_with_more_columns(desktop):
    visit(desktop, TABLE)
    assert texts(desktop, "th") == ["#", "Model", "Score", "Seconds"]
    click(desktop, "Cost")
    assert texts(desktop, "tr:first-child td") == ["1", "Müller's net", "0.5"]


def test_on_a_phone_the_names_stay_in_view(phone):
    visit(phone, TABLE)
    assert texts(phone, "th") == ["#", "Model", "Score"]
    click(phone, "Slices")
    after_layout(phone)
    name, score = find(phone, "td.name"), find(phone, "td.n")
    before = name.rect["x"], score.rect["x"]
    phone.execute_script("document.querySelector('.scroll').scrollLeft = 200")
    assert name.rect["x"] == before[0]
    assert score.rect["x"] == before[1] - 200
    assert score.value_of_css_property("text-align") == "right"
    assert phone.execute_script("return document.documentElement.scrollWidth") == 360


def test_a_long_table_is_searched_and_sorted_as_a_whole(desktop):
    rows = [[f"paper {number}", str(number)] for number in range(1500)] + [[MARKUP, "9,999"]]
    visit(desktop, Table(["Paper", Column("n", highest_first=True)], rows, search="S", at_first=2))
    assert texts(desktop, "td.name") == ["paper 0", "paper 1"]
    click(desktop, "n")
    assert texts(desktop, "td.name") == [MARKUP, "paper 1499"]
    click(desktop, "Show 100 more")
    assert len(texts(desktop, "td.name")) == 102
    find(desktop, "[type=search]").send_keys("1234")
    assert texts(desktop, "td.name") == ["paper 1234"]


def test_commands_are_copied(desktop):
    permissions = {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
    desktop.execute_cdp_cmd("Browser.grantPermissions", permissions)

    def copied_by(button):
        find(desktop, button).click()
        WebDriverWait(desktop, 10, 0.05).until(lambda _: texts(desktop, button) == ["Copied"])
        return desktop.execute_script("return navigator.clipboard.readText()")

    table = Table(["Model", "Run"], [["mine", Cell("Command", command=f"two\n{MARKUP}")]])
    visit(desktop, Command("one 'word'"), table)
    assert copied_by("main .command button") == "one 'word'"
    click(desktop, "Command")
    assert copied_by("dialog .command button") == f"two\n{MARKUP}"


def test_without_a_clipboard_a_command_is_selected(desktop):
    visit(desktop, Command("one word"))
    desktop.execute_script("delete Navigator.prototype.clipboard")
    find(desktop, "main .command button").click()
    assert desktop.execute_script("return getSelection().toString()") == "one word"
    assert texts(desktop, "main .command button") == ["Selected"]
