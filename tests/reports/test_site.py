"""The site in a real browser. It needs `chromium` and `chromedriver` on the PATH."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import html
from selenium import webdriver

import citebench
from tests.reports.test_boards import edit

MARKUP = '<img src=x onerror="document.title=1"></td></svg>'


@pytest.fixture
def site(small):
    real = replace(small, simulated=False)
    for task, model in (("impact", "persistence"), ("impact", "in-degree"), ("sequence", "median")):
        citebench.run(task, model, real)
    for task in ("impact", "sequence"):
        edit(citebench.run(task, "mean", real), model=MARKUP, model_summary=MARKUP)
    citebench.leaderboard()
    return Path("results/site").absolute()


@pytest.fixture
def phone(tmp_path):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("no chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = [
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
    ]
    for flag in (
        *flags,
        f"user-data-dir={tmp_path / 'profile'}",
        *["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ):
        options.add_argument(f"--{flag}")
    options.add_experimental_option(
        "mobileEmulation", {"deviceMetrics": {"width": 360, "height": 740, "pixelRatio": 1}}
    )
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        yield browser


def test_every_link_leads_to_a_page_of_the_site(site):
    links = {
        link for page in site.iterdir() for _, _, link, _ in html.parse(page).getroot().iterlinks()
    }
    assert links - {"data:,"} == {page.name for page in site.iterdir()}


def test_in_a_browser(site, phone):
    for page in site.iterdir():
        phone.get(page.as_uri())
        assert phone.execute_script(
            "return [document.documentElement.scrollWidth, document.images.length]"
        ) == [
            360,
            0,
        ], page.name
        assert phone.get_log("browser") == []
    phone.get((site / "index.html").as_uri())
    phone.find_element("link text", "impact on corpus").click()
    assert len(phone.find_elements("tag name", "svg")) == 2

    def column(number):
        return phone.execute_script(
            f"return [...document.querySelectorAll('td:nth-child({number})')].map(cell => cell.textContent)"
        )

    errors = column(3)
    for expected in (errors, errors[::-1]):
        phone.execute_script("document.querySelectorAll('th button')[2].click()")
        assert column(3) == expected
    assert errors == sorted(errors, key=float)
    phone.find_element("partial link text", "<img").click()
    assert (
        phone.find_element("tag name", "h1").text
        == phone.find_element("tag name", "p").text
        == MARKUP
    )
