from pathlib import Path
from urllib.parse import urldefrag

import pytest
from lxml import html

import citebench
from citebench.reports.boards.columns import interval_cells
from tests.reports.boards.toy import FOLDER, edit, read, store, store_errors

pytestmark = pytest.mark.usefixtures("drawn")
SITE = Path("results/site")


def page(name):
    citebench.leaderboard()
    return html.fromstring(read(SITE / name))


def text_of(name):
    return " ".join(page(name).find(".//main").text_content().split())


def test_the_links_lead_to_exactly_the_files_and_places_of_the_site(real):
    for task, model in (("impact", "persistence"), ("impact", "mean"), ("sequence", "median")):
        citebench.run(task, model, real)
    store("Odd name?", 1, protocol="published")
    citebench.leaderboard()
    pages = {path.name: html.fromstring(read(path)) for path in SITE.glob("*.html")}
    reached = set()
    for name, each in pages.items():
        for link in each.xpath("//@href | //@src"):
            file, place = urldefrag(link)
            reached.add(file or name)
            assert not place or place in pages[file or name].xpath("//@id"), link
    assert reached - {"data:,"} == {path.name for path in SITE.iterdir()}


def test_the_downloads_are_the_folders_own_tables():
    store("naive", 2)
    store("mine", 1)
    files = page("downloads.html").xpath("//a[@download]/@href")
    assert len(files) == 5
    assert read(SITE / "overall.csv") == read("results/overall.csv")
    assert read(SITE / "board-toy-on-set.csv") == read(FOLDER / "board.csv")
    assert read(SITE / "board-toy-on-set.tex") == read(FOLDER / "board.tex")
    assert "1 & mine & 0.500" in read(SITE / "overall.tex")


def test_the_margin_is_to_another_model_and_has_both_tests():
    store_errors("naive", a=10, b=10)
    store_errors("mine", a=2, b=8)  # the geometric mean is 4
    store_errors("theirs", a=7, b=7)
    for data in "ab":
        store("mine", 5, data=data, variant="small")
    text = text_of("index.html")
    assert "Mean gap skill is 0.600, and higher is better." in text
    assert "The next model, theirs, is 0.300 behind." in text
    assert "Across corpora, the gap is not significant" in text
    assert "On these windows alone, the gap is significant (p < 0.001)." in text


def test_the_front_page_says_what_a_window_is_and_that_a_model_was_adapted():
    store("mine", 1)
    store("naive", 2, model_kind="baseline")
    store("theirs", 3, model_kind="adapted")
    text = text_of("index.html")
    assert "A window is a corpus with a test year and a horizon." in text
    assert "The best published model is theirs, adapted to this task, in place 3." in text


def test_without_a_baseline_the_front_page_gives_the_metrics_own_direction():
    store("mine", 1)
    assert "Its Mean gap is 1.000, and lower is better." in text_of("index.html")
    assert "Skill" not in text_of("index.html")


def test_the_front_page_keeps_the_caveats():
    store("citecast", 1, pretrained="a prior")
    store("theirs", 2, reduced_budget="half the width")
    store("counter", 0, protocol="published")
    text = text_of("index.html")
    assert "citecast is citebench's own design" in text
    assert "† means reduced budget:" in text
    assert "‡ means pretrained:" in text
    for each in (text, read("results/README.md")):
        assert "counter has an error of 0.000 because its input holds the answer" in each
    assert page("index.html").xpath("//td[span[@class='badge']]/a/text()") == ["citecast ‡"]


def test_a_models_page_has_the_source_that_its_records_name():
    store("net", 1, seed=0, model_kind="published", data="old")
    source = {"model_paper": "A title", "model_authors": "A. Quill"}
    store("net", 1, model_kind="published", model_code="https://example.org/code", **source)
    text = text_of("model-net.html")
    assert "A title" in text
    assert "A. Quill" in text
    assert page("model-net.html").xpath("//dd/a/@href") == ["https://example.org/code"]


def test_a_bundled_models_page_says_how_it_differs_or_how_it_works():
    store("dppdcc", 1, model_kind="published")
    store("citecast", 2, model_kind="original")
    assert "How it differs from its paper" in text_of("model-dppdcc.html")
    assert "It models the field." in text_of("model-citecast.html")


def test_a_bundled_model_has_its_paper_whatever_its_record_names(real):
    result = citebench.run("impact", "mean", real)
    edit(result, model="specter", model_authors="Another")
    assert "Cohan, Feldman" in text_of("model-specter.html")
    edit(result, model_source="hash")
    assert "Cohan" not in text_of("model-specter.html")


def test_the_manual_does_not_speak_for_a_users_model_or_data_of_the_same_name():
    store("dppdcc", 1, data="vispub", model_source="hash")
    store("dppdcc", 1, data="hepth", model_source="hash", data_credit="Its creators")
    assert "How it differs" not in text_of("model-dppdcc.html")
    assert "IEEE VIS" not in text_of("data-vispub.html")
    assert "high-energy physics" in text_of("data-hepth.html")


def test_a_records_text_stays_text_on_every_page():
    text = '"><i>mine</i>'
    names = ["model", "model_kind", "model_summary", "model_paper", "model_authors", "variant"]
    names += ["model_version", "data", "data_credit", "pretrained", "reduced_budget"]
    fields = dict.fromkeys(names, text) | {"model_code": "javascript:alert(1)"}
    edit(store("a", 1), changed_settings={text: text}, data_facts={text: text}, **fields)
    citebench.leaderboard()
    for path in SITE.glob("*.html"):
        each = html.fromstring(read(path))
        assert each.xpath("//i") == []
        assert not any(link.startswith("javascript") for link in each.xpath("//@href"))


def test_bars_share_a_scale_that_a_stray_row_does_not_stretch():
    scores = [(value, (value - 1, value + 1)) for value in (1, 2, 3, 4, 100)]
    first, *_, fourth, stray = interval_cells(scores)
    assert first.span == pytest.approx((0, 0.2, 0.4))
    assert fourth.span == pytest.approx((0.6, 0.8, 1))
    assert stray.span is None
    assert stray.text == "99.000 to 101.000"


def test_the_margin_and_the_commands_offer_no_sorting():
    store("mine", 1)
    unsorted = page("board-toy-on-set.html").xpath("//th[not(button)]/text()")
    assert unsorted == ["Behind #1", "Reproduce"]
