"""A visitor's way through the published folder, in a browser."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import polars as pl
import pytest
from selenium.webdriver.support.wait import WebDriverWait

import citebench
from tests.reports.boards.toy import Toy, edit, store
from tests.reports.browsing import choose, click, find, resize, texts

pytestmark = pytest.mark.slow
MARKUP = '<img src=x onerror="document.title=1"></td></svg>'
KINDS = ("baseline", "published", "adapted", "variant", "original")


@pytest.fixture
def publish():
    """Generates the site, and serves a copy of its folder alone below some path, as a host does."""
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="www")
    )
    Thread(target=server.serve_forever, args=[0.01]).start()

    def generate():
        citebench.leaderboard()
        shutil.copytree("results/site", "www/project")
        return f"http://127.0.0.1:{server.server_port}/project"

    yield generate
    server.shutdown()
    server.server_close()


@pytest.fixture
def crowded(publish):
    """The address of a site with 40 rows. `model-N` has the place N, and `naive` the last."""
    for data in ("set", "other"):
        store("naive", 50, data=data, model_kind="baseline")
        for place in range(1, 40):
            pretrained = "an encoder" if place % 2 else None
            fields = {"model_kind": KINDS[place % 5], "pretrained": pretrained, "trials": 8}
            store(f"model-{place}", place, data=data, **fields)
    return publish()


def test_every_page_fits_a_phone_and_shows_its_figures(real, publish, phone):
    citebench.run("sequence", "persistence", real)
    edit(citebench.run("sequence", "mean", real), model=MARKUP, model_summary=MARKUP)
    site, images = publish(), 0
    for page in Path("www/project").glob("*.html"):
        phone.get(f"{site}/{page.name}")
        assert phone.execute_script("return document.documentElement.scrollWidth") == 360
        for image in phone.find_elements("tag name", "img"):
            assert image.get_property("naturalWidth") > 0, page.name
            images += 1
    assert images == 4

    phone.get(site)
    phone.find_element("partial link text", "<img").click()
    assert find(phone, "h1").text == MARKUP
    assert find(phone, "main p").text == MARKUP


def test_a_visitor_searches_filters_and_downloads(crowded, desktop, tmp_path):
    desktop.get(crowded)
    assert texts(desktop, "td.rank") == [str(place) for place in range(1, 11)]
    find(desktop, "[type=search]").send_keys("model-33")
    assert texts(desktop, "td.rank") == ["33"]

    desktop.find_element("link text", "set").click()
    assert len(texts(desktop, "td.rank")) == 40
    choose(desktop, "Kind", "adapted")
    choose(desktop, "Pretrained", "no")
    assert texts(desktop, "td.rank") == ["2", "12", "22", "32"]
    click(desktop, "Mean gap")
    click(desktop, "Mean gap")
    assert texts(desktop, "td.rank") == ["32", "22", "12", "2"]

    saving = {"behavior": "allow", "downloadPath": str(tmp_path / "saved")}
    desktop.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    desktop.find_element("link text", "CSV").click()
    saved = tmp_path / "saved/board-toy-on-set.csv"
    WebDriverWait(desktop, 20, 0.05).until(lambda _: saved.exists() and saved.stat().st_size)
    assert pl.read_csv(saved)["gap"].to_list() == [*range(1, 40), 50]


def test_no_number_is_cut_off_on_a_laptop_or_a_phone(crowded, desktop):
    for width in (1280, 390):
        resize(desktop, width)
        for page in ("index.html", "board-toy-on-set.html"):
            desktop.get(f"{crowded}/{page}")
            table = find(desktop, ".scroll")
            assert table.get_property("scrollWidth") == table.get_property("clientWidth")


def test_a_phone_tells_the_rows_of_one_model_apart(publish, phone):
    store("gcn-lstm", 1, variant="paper's loss", reduced_budget="half", pretrained="text")
    store("gcn-lstm", 2)
    phone.get(f"{publish()}/model-gcn-lstm.html")
    overall = texts(phone, "main td")[:6]
    assert overall == ["toy", "1 of 2", "gcn-lstm (paper's loss) †‡", "toy", "2 of 2", "gcn-lstm"]
    for table in phone.find_elements("css selector", ".scroll"):
        assert table.get_property("scrollWidth") == table.get_property("clientWidth")


def test_a_board_without_a_ranking_begins_with_two_metrics_on_a_phone(publish, phone, monkeypatch):
    monkeypatch.setattr(Toy, "ranked_by", None)
    store("mine", 1)
    page = f"{publish()}/board-toy-on-set.html"
    phone.get(page)
    assert texts(phone, "th button") == ["Model", "Mean gap", "Hit rate"]
    resize(phone, 1280)
    phone.get(page)
    assert "Worst gap" in texts(phone, "th button")


def test_the_theme_follows_the_system_until_one_is_chosen(publish, desktop):
    """On a served site, since what a browser stores for a page from a file is undefined."""

    def is_dark():
        colour = find(desktop, "body").value_of_css_property("background-color")
        return colour != "rgba(255, 255, 255, 1)"

    store("naive", 1)
    site = publish()
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    desktop.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    desktop.get(site)
    assert is_dark()
    find(desktop, "#theme").click()
    assert not is_dark()
    desktop.get(f"{site}/model-naive.html")
    assert not is_dark()
