import json
import random

import pandas as pd
import pytest

import citebench
from citebench import CitebenchError
from citebench.data.formats.openalex.saved import parse_cell
from tests.data.formats import library
from tests.data.sources import opened, write

PAPERS = library.library(0, size=5)
LETTERS = "a'\"\\[]{}\n\x00\xa0é\u2028\U0001f3ee\U000e0001 xU"


def random_value(chance, depth=3):
    text = "".join(chance.choices([*LETTERS, "None", "nan"], k=chance.randrange(6)))
    if not depth:
        return chance.choice([text, text, None, True, -3, 0.25])
    items = [random_value(chance, chance.randrange(depth)) for _ in range(chance.randrange(4))]
    return chance.choice([items, {f"{text}{place}": each for place, each in enumerate(items)}])


@pytest.mark.parametrize("printed", [repr, json.dumps])
def test_any_printed_value_is_read_back(printed):
    chance = random.Random(0)
    for value in (random_value(chance) for _ in range(500)):
        assert parse_cell(printed(value)) == value


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("[" * 101 + "]" * 101, "nested more than 100 deep"),
        ("[{'name': 'Qui", "cut it short"),
        ("[len('a')]", "malformed"),
        ("['a' 'b']", "malformed"),
    ],
)
def test_what_is_no_plain_value_is_refused(cell, cause):
    with pytest.raises(ValueError, match=cause):
        parse_cell(cell)


def test_a_cell_that_was_cut_short_names_its_work():
    works = pd.DataFrame(map(library.openalex, PAPERS)).astype(str)
    works.loc[2, "authorships"] = works.loc[2, "authorships"][:30]
    works.to_csv("works.csv")
    with pytest.raises(CitebenchError, match=r"/W2, has a broken cell: authorships"):
        opened("works.csv")
    assert citebench.import_data("mine", paths="works.csv", skip_broken=True)["papers"] == 4


def test_a_data_frame_of_works():
    corpus = opened(pd.DataFrame(map(library.openalex, PAPERS)))
    assert library.counts_in(corpus) == library.counts_of(PAPERS)
    assert corpus.extras["countries"].to_list() == [["NO"]] * len(PAPERS)


def test_counts_as_r_prints_them_are_not_passed_over():
    cell = '"list(year = 2020, cited_by_count = 3)"'
    write("works.csv", f"id,publication_year,counts_by_year\nW1,2019,{cell}\n")
    with pytest.raises(CitebenchError, match="Save the works as JSON"):
        opened("works.csv")


def test_json_by_columns_gets_the_argument_for_records():
    pd.DataFrame(map(library.openalex, PAPERS)).to_json("works.json")
    with pytest.raises(CitebenchError, match='orient="records"'):
        opened("works.json")


def test_the_first_topic_of_openalexr_is_the_primary_one():
    levels = [(1, "topic", "Drift"), (1, "field", "Physics"), (2, "field", "Art")]
    topics = [{"i": rank, "type": level, "display_name": name} for rank, level, name in levels]
    works = [library.openalex_r(paper) | {"topics": topics} for paper in PAPERS]
    write("works.json", json.dumps(works))
    assert opened("works.json").extras.select("topic", "field").row(0) == ("Drift", "Physics")
