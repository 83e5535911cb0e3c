import random

import polars as pl
import pytest

from citebench.data.corpus.assembly import Batch, corpus_of

LEEDS = "Department of Optics, University of Leeds, Leeds, LS2 9JT, United Kingdom"
LYON = "[Quill, A; Marsh, B] Univ Lyon, Lab Opt, F-69622 Lyon, France."


def corpus(*batches, extras=None):
    """A corpus with a batch for each dict of columns, whose papers keep their order."""
    chunks = []
    for number, columns in enumerate(batches):
        papers = pl.DataFrame(columns, dict.fromkeys(columns, pl.List(pl.String)))
        ids = pl.format("{}-{}", number, pl.int_range(pl.len()).cast(pl.String).str.zfill(3))
        chunks.append(Batch(papers.with_columns(id=ids, year=2000 + number), extras))
    counts = pl.DataFrame({"id": "0-000", "year": 2001, "count": 1})
    return corpus_of([*chunks, Batch(counts=counts)], trust=True)


@pytest.mark.parametrize(
    ("ids", "names", "keys", "shown"),
    [
        (["A1", "A2"], ["Ada", "Bram"], ["A1", "A2"], ["Ada", "Bram"]),
        (["", None, "A3"], ["Ada", "Bram", ""], ["Ada", "Bram", "A3"], ["Ada", "Bram", "A3"]),
        (["A1", "A1", "A2"], ["Ada", "A.", "Bram"], ["A1", "A2"], ["Ada", "Bram"]),
        (["A1", "A2"], ["Wei Wang", "Wei Wang"], ["A1", "A2"], ["Wei Wang", "Wei Wang"]),
        (["A1", "A2"], ["Bram"], ["A1", "A2"], ["A1", "A2"]),
        ([""], ["Ada", "Bram"], ["Ada", "Bram"], ["Ada", "Bram"]),
        (None, None, [], []),
    ],
)
def test_an_authors_key_is_the_id_or_else_the_name(ids, names, keys, shown):
    built = corpus({"author_ids": [ids], "authors": [names]})
    assert built.papers["authors"].to_list() == [keys]
    assert built.extras["author_names"].to_list() == [shown]


def test_every_name_stays_beside_its_id():
    generator = random.Random(0)
    teams = [generator.choices(range(9), k=generator.randrange(6)) for _ in range(200)]
    ids = [[f"A{person}" if person % 3 else "" for person in team] for team in teams]
    names = [[f"Person\u00a0{person}" for person in team] for team in teams]
    built = corpus({"author_ids": ids, "authors": names})
    distinct = [list(dict.fromkeys(team)) for team in teams]
    assert built.papers["authors"].to_list() == [
        [f"A{person}" if person % 3 else f"Person {person}" for person in team] for team in distinct
    ]
    assert built.extras["author_names"].to_list() == [
        [f"Person {person}" for person in team] for team in distinct
    ]


def test_names_and_countries_are_no_part_of_the_fingerprint():
    plain = corpus({"authors": [["A1"]], "affiliations": [["Lumen"]]})
    named = corpus(
        {
            "author_ids": [["A1"]],
            "authors": [["Ada"]],
            "affiliation_ids": [["I1"]],
            "affiliations": [["Lumen"]],
            "countries": [["FR"]],
        }
    )
    assert named.fingerprint() == plain.fingerprint()


def test_institutions_of_one_name_keep_their_ids():
    built = corpus({"affiliation_ids": [["I1", "I2"]], "affiliations": [["Lumen", "Lumen"]]})
    assert built.extras["institution_ids"].to_list() == [["I1", "I2"]]


def test_addresses_stand_in_only_for_what_a_paper_lacks():
    built = corpus(
        {
            "addresses": [[LEEDS, LYON, LEEDS], [LYON], []],
            "affiliations": [[""], ["Universite de Lyon"], []],
        }
    )
    assert built.papers["affiliations"].to_list() == [
        ["University of Leeds", "Univ Lyon"],
        ["Universite de Lyon"],
        [],
    ]
    assert built.extras["countries"].to_list() == [["GB", "FR"], ["FR"], []]


def test_countries_become_codes():
    built = corpus({"countries": [["NA", "Peoples R China", "cn", "Atlantis", ""]]})
    assert built.extras["countries"].to_list() == [["NA", "CN", "Atlantis"]]


def test_batches_may_differ_in_what_they_have():
    extras = pl.DataFrame({"countries": ["Chile; Peru"]})
    built = corpus({"authors": [["Ada"]]}, {"countries": [["FR"]]}, extras=extras)
    assert built.extras["countries"].to_list() == [["Chile", "Peru"], ["FR"]]
