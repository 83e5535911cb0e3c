import re

from lxml import html

from citebench.reports.figures import Axis, Chart, Dot
from citebench.reports.pages.html import Figure, Heading, Items, html_page
from citebench.reports.pages.tables import Table

CHART = Chart(Axis("x"), Axis("y"), dots=[Dot(1, 1, 1, "Mine")])


def test_figures_in_one_page_share_no_id_and_no_style():
    page = html.fromstring(html_page("Title", [Figure("One", CHART), Figure("Two", CHART)]))
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert page.xpath("//svg//style") == []
    first, second = page.xpath("//svg")
    for svg in (first, second):
        references = re.findall(r'(?:href="|url\()#([\w-]+)', html.tostring(svg).decode())
        assert references
        assert set(references) == set(svg.xpath(".//@id"))


def test_a_figure_with_a_file_is_not_drawn_into_the_page():
    page = html.fromstring(html_page("Title", [Figure("One", CHART, "one.svg")]))
    assert page.xpath("//img/@src") == ["one.svg"]
    assert page.xpath("//svg") == []


def test_markup_stays_text_in_every_block():
    text = '"><i>mine</i>'
    blocks = [
        text,
        Heading(text),
        Items([text]),
        Table([text], [[text]]),
        Figure(text, CHART, text),
    ]
    page = html.fromstring(html_page(text, blocks))
    assert page.xpath("//i") == []
    assert page.body.text_content().count(text) == 7
