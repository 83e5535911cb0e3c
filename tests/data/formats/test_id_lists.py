import random
from pathlib import Path
from urllib.parse import quote

import pytest

from citebench.data.formats.batch import Reading
from citebench.data.formats.id_lists import ids_in
from citebench.data.formats.listing import listed_papers

DOIS = [
    "10.5555/lan.1",
    "10.5555/(sici)1099-0771(199806)11:2<107::aid-lan292>3.0.co;2-#",
    "10.5555/0003-0082(2008)3610[1:lan]2.0.co;2",
    "10.5555/lan(2)",
    "10.5555/a,b|c",
    "10.5555/lan003055+",
    "10.5555/lan&4_2",
]
WRAPPINGS = [
    "{}",
    "doi:{}",
    "DOI: {}.",
    "https://doi.org/{}",
    "http://dx.doi.org/{quoted}",
    "<https://doi.org/{quoted}>",
    "[Lanterns](https://doi.org/{quoted})",
    "https://press.example/doi/{quoted}/full?from=mail#top",
    "https://press.example/article?id={quoted}&type=print",
    '"{}"',
    "(doi:{})",
    "doi = {{{}}},",
    "12. Quill A (2015) Lanterns. J Opt 47:W636-W641, 20151. {}",
]


def listed(text):
    Path("list.txt").write_text(text, encoding="utf-8")
    return listed_papers([Path("list.txt")], None, Reading()).papers["id"].to_list()


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_doi_however_it_is_pasted(wrapping):
    lines = [wrapping.format(doi.upper(), quoted=quote(doi)) for doi in DOIS]
    assert [ids_in(line) for line in lines] == [[doi] for doi in DOIS]


@pytest.mark.parametrize(
    ("line", "ids"),
    [
        ("10.5555/lan\u2013\u200b1", ["10.5555/lan-1"]),
        ("10.5555/a&lt;1&gt;b", ["10.5555/a<1>b"]),
        ("PMID: 123", ["pmid:123"]),
        ("PMID- 29456894", ["pmid:29456894"]),
        ("https://pubmed.ncbi.nlm.nih.gov/29456894/", ["pmid:29456894"]),
        ("3. 29456894", ["pmid:29456894"]),
        ("7\t29456894.0", ["pmid:29456894"]),
        ("29,456,894", ["pmid:29456894"]),
        ("29456894, 29456895", ["pmid:29456894", "pmid:29456895"]),
        ("https://openalex.org/works/w2741809807", ["W2741809807"]),
        ("['W12345', 'W23456']", ["W12345", "W23456"]),
        ("10.5555/lan.1\t12345", ["10.5555/lan.1"]),
        ("2019", []),
        ("Lanterns. J Opt 12, 104233, W636.", []),
        ("https://openalex.org/A5023888391", []),
    ],
)
def test_the_ids_of_a_line(line, ids):
    assert ids_in(line) == ids


def test_a_line_without_an_id_is_kept_to_be_reported():
    text = "# mine\n10.5555/lan.1\n\nQuill 2015, in press\n29456894\n"
    assert listed(text) == ["10.5555/lan.1", "Quill 2015, in press", "pmid:29456894"]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_without_a_header_gives_its_dois(separator):
    assert listed("".join(f"{doi}{separator}Law\n" for doi in DOIS[:2] * 2)) == DOIS[:2] * 2


def test_in_a_list_of_numbers_short_ones_are_pmids_too():
    assert listed("101\n29456894\n") == ["pmid:101", "pmid:29456894"]


@pytest.mark.parametrize("seed", range(5))
def test_any_list_gives_back_its_dois(seed):
    generator = random.Random(seed)
    pieces = ["a", "7", ".", "-", "_", ",", ";", ":", "|", "+", "/", "(1)", "[2]", "<3>"]
    dois = [f"10.5555/{n}{''.join(generator.choices(pieces, k=6))}x" for n in range(40)]
    text = "".join(
        generator.choice(["", "doi:", "https://doi.org/"])
        + doi
        + generator.choice(["\n", "\r\n", ".\n\n", ",", "; ", "|", "\t", " "])
        for doi in dois
    )
    assert listed(text) == dois
