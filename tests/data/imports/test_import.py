import gzip
import json
from pathlib import Path

import pytest

import citebench
from citebench import CitebenchError
from citebench.data.formats import records
from citebench.testing.scenarios import tables, tangled
from tests.corpora import write_folder

AMINER = [
    {
        "id": 5000000001,
        "year": 2001,
        "title": 'A {"brace"} NumberInt(1) \\',
        "venue": {"raw": "KDD"},
        "n_citation": 9,
        "fos": [{"name": "Physics"}],
        "authors": [{"id": "", "name": "Ann"}, {"id": "", "name": "Bo"}],
        "indexed_abstract": {"InvertedIndex": {"be": [1, 7], "to": [0, 4]}},
    },
    {
        "id": "007",
        "year": 2002,
        "title": "B",
        "venue": "ICML",
        "authors": ["Ann"],
        "references": [5000000001, "5000000001", "007", "gone"],
    },
    {"_id": "c", "year": 2003, "abstract": "Plain", "fos": ["Law"], "references": ["007"]},
    {"id": "undated", "year": 0},
]
CONTAINERS = {
    "lines": lambda items: "\n".join(map(json.dumps, items)),
    "comma first": lambda items: "[\n" + "\n,".join(map(json.dumps, items)) + "\n]",
    "comma last, CRLF": lambda items: (
        "\ufeff[\r\n" + ",\r\n".join(map(json.dumps, items)) + "\r\n]"
    ),
    "one line": json.dumps,
    "MongoDB": lambda items: (
        json.dumps(items, indent=4)
        .replace("2001,", "NumberInt(2001),")
        .replace(": 5000000001", ": NumberLong(5000000001)")
    ),
}


def imported(name="mine"):
    return citebench.open_dataset(name).corpus


def write_lines(path, items):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(gzip.compress(CONTAINERS["lines"](items).encode()))


def work(number, year, cites=(), updated="2024-03-01", counts=(), **more):
    return {
        "id": f"https://openalex.org/W{number}",
        "publication_year": year,
        "updated_date": updated,
        "cited_by_count": 99,
        "primary_location": None,
        "referenced_works": [f"https://openalex.org/w{cited}" for cited in cites],
        "counts_by_year": [{"year": year, "cited_by_count": count} for year, count in counts],
        **more,
    }


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_aminer_in_every_container(container):
    Path("dblp.json").write_bytes(container(AMINER).encode())
    report = citebench.import_data("mine", "aminer", "dblp.json")
    assert (report["records"], report["dropped_records"]) == (4, {"no year": 1})
    assert report["dropped_citations"] == {"unknown_id": 1, "self_citation": 1, "duplicate": 1}
    assert imported().papers.select("id", "title", "abstract", "authors", "venue").rows() == [
        ("5000000001", AMINER[0]["title"], "to be to be", ["Ann", "Bo"], "KDD"),
        ("007", "B", None, ["Ann"], "ICML"),
        ("c", None, "Plain", [], None),
    ]
    assert imported().citations.rows() == [(1, 0, 2002), (2, 1, 2003)]


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_records_are_the_same_wherever_a_block_ends(container):
    Path("dblp.json").write_bytes(container(AMINER).encode())
    for size in range(1, 200, 3):
        assert [
            item
            for block in records.blocks(Path("dblp.json"), size)
            for item in block.decode(dict, False, {})
        ] == AMINER


def test_aminer_text():
    Path("acm.txt").write_text(
        "2\n#*First\n#@A One,B Two\n#t1998\n#cICSE\n#index1\n#% \n#!Two\nlines\n  "
        "\n#*Second\n#year1999\n#citation7\n#confTSE\n#index2\n#%1\n#%9\n"
    )
    citebench.import_data("mine", "aminer", "acm.txt")
    assert imported().papers.select(
        "id", "year", "title", "abstract", "authors", "venue"
    ).rows() == [
        ("1", 1998, "First", "Two lines", ["A One", "B Two"], "ICSE"),
        ("2", 1999, "Second", None, [], "TSE"),
    ]
    assert imported().citations.rows() == [(1, 0, 1999)]


def test_many_blocks_on_several_cores_give_the_same_corpus_as_a_folder(tmp_path, monkeypatch):
    corpus = tangled(3, 200)
    papers, citations = tables(corpus)
    references = dict(citations.group_by("citing").agg("cited").rows())
    write_lines(
        "dblp.json.gz",
        [
            row | {"references": references.get(row["id"])}
            for row in papers.reverse().iter_rows(named=True)
        ],
    )
    monkeypatch.setattr(records, "BLOCK_BYTES", 5000)
    monkeypatch.setattr("citebench._support.processes.cores", lambda: 2)
    citebench.import_data("mine", "aminer", "dblp.json.gz")
    assert imported().citations.equals(corpus.citations)
    assert imported().papers.drop("venue_year").equals(corpus.papers.drop("venue_year"))
    citebench.import_data("sheets", "csv", write_folder(corpus, tmp_path / "folder"))
    assert imported("sheets").fingerprint() == corpus.fingerprint()


@pytest.mark.parametrize(
    "line",
    [
        '{"id": "x", "title": "cut',
        '{"id": "x", "year": 2000',
        "junk",
        '{"id": "x", "year": [1]}',
        '{"a":' * 500 + "1" + "}" * 500,
    ],
)
def test_a_broken_record_is_named_and_the_earlier_import_stays(line, cli, tmp_path):
    write_lines("good.gz", AMINER)
    citebench.import_data("mine", "aminer", "good.gz")
    before = {path: path.read_bytes() for path in (tmp_path / "cache/imported").iterdir()}
    Path("bad.json").write_text(
        "\n".join([json.dumps(AMINER[0]), "", line, *map(json.dumps, AMINER[1:3])])
    )
    done = cli("data import mine --format aminer bad.json")
    assert (done.code, "bad.json, line 3," in done.err) == (2, True)
    assert {path: path.read_bytes() for path in (tmp_path / "cache/imported").iterdir()} == before
    assert (
        "Broken record: bad.json, line 3"
        in cli("data import mine --format aminer bad.json --skip-broken").out
    )
    assert len(imported()) == 3


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("--field physics --field LAW", ["5000000001", "c"]),
        ("--venue i*l", ["007"]),
        ("--years 2002-", ["007", "c"]),
        ("--years 2001", ["5000000001"]),
        ("--require abstract,references", ["c"]),
    ],
)
def test_filters(cli, options, kept):
    write_lines("dblp.gz", AMINER)
    assert cli(f"data import mine --format aminer dblp.gz {options}").code == 0
    assert imported().papers["id"].to_list() == kept


def test_the_last_full_year():
    write_lines("dblp.gz", AMINER)
    years = [
        citebench.import_data("mine", "aminer", "dblp.gz", **options)["last_full_year"]
        for options in ({}, {"years": (2001, 2002)}, {"last_full_year": 2003})
    ]
    assert years == [2002, 2002, 2003]


def test_s2ag_joins_its_shards_in_any_order():
    write_lines(
        "s2/a.gz",
        [
            {"citingcorpusid": "2", "citedcorpusid": 1},
            {"citingcorpusid": "2", "citedcorpusid": None},
            {"citingcorpusid": "8", "citedcorpusid": 1},
        ],
    )
    write_lines("s2/b.gz", [{"citingcorpusid": 2, "citedcorpusid": "1", "isinfluential": True}])
    write_lines(
        "s2/c.gz",
        [
            {"corpusid": 2, "abstract": "Text"},
            {"corpusid": 2, "abstract": "Text"},
            {"corpusid": 8, "abstract": "Other"},
        ],
    )
    write_lines("s2/d.gz", [{"authorid": "1"}])
    write_lines(
        "s2/e.gz",
        [
            {"corpusid": 2, "title": "B", "year": None, "publicationdate": "2002-01-05"},
            {
                "corpusid": "1",
                "title": "A",
                "year": 2001,
                "authors": [{"authorId": None, "name": "Ann"}],
            },
        ],
    )
    report = citebench.import_data("mine", "s2ag", "s2")
    assert imported().papers.select("id", "year", "abstract", "authors").rows() == [
        ("1", 2001, None, ["Ann"]),
        ("2", 2002, "Text", []),
    ]
    assert (report["citations"], report["dropped_citations"]) == (
        1,
        {"unknown_id": 2, "self_citation": 0, "duplicate": 1},
    )


def test_in_a_snapshot_the_newest_copy_wins_and_merges_are_followed():
    write_lines(
        "data/works/updated_date=2024-03-01/part_0.gz",
        [
            work(1, 2015, counts=[(2016, 3), (2024, 1)], title="New"),
            work(2, 2018, [7, 1]),
            work(3, 2019, [7], is_authors_truncated=True),
        ],
    )
    write_lines(
        "data/works/updated_date=2023-01-01/part_0.gz",
        [
            work(1, 2014, [2], "2023-01-01", [(2015, 8), (2016, 9)], title="Old"),
            work(7, 2015, updated="2023-01-01"),
        ],
    )
    write_lines("data/authors/part_0.gz", [{"id": "https://openalex.org/A1"}])
    Path("data/works/manifest").write_text("{}")
    Path("data/merged_ids/works").mkdir(parents=True)
    Path("data/merged_ids/works/2023.csv.gz").write_bytes(
        gzip.compress(b"merge_date,id,merge_into_id\n2023-01-02,W7,W8\n2023-01-03,W8,W1\n")
    )
    report, corpus = citebench.import_data("mine", "openalex", "data"), imported()
    assert (
        report["dropped_records"],
        report["notes"]["works whose authors OpenAlex cut at 100"],
    ) == (
        {"repeated": 1, "merged into another": 1},
        1,
    )
    assert (corpus.papers["title"][0], corpus.citations.rows()) == (
        "New",
        [(1, 0, 2018), (2, 0, 2019)],
    )
    assert (corpus.counts.rows(), corpus.counted, corpus.last_full_year) == (
        [(0, 2016, 3), (0, 2024, 1)],
        (2016, 2024),
        2023,
    )
    assert citebench.import_data("mine", "openalex", "data", counts=False)["counted"] is None


def test_an_older_export_ends_the_counts():
    write_lines(
        "works.gz",
        [
            work(1, 2015, counts=[(2016, 3)]),
            work(2, 2015, updated="2021-05-01", counts=[(2020, 40), (2021, 9)]),
        ],
    )
    assert citebench.import_data("mine", "openalex", "works.gz")["last_full_year"] == 2020


def test_odd_records_decide_nothing():
    current = [
        work(number, 2022 + number % 3, counts=[(2016, 1), (2023, 20)]) for number in range(30)
    ]
    odd = [
        work(98, 2015, updated="2018-05-01", counts=[(2017, 40)]),
        work(99, 2025, counts=[(2135, 1)]),
    ]
    write_lines("works.gz", current + odd)
    reports = [
        citebench.import_data("mine", "openalex", "works.gz", counts=counts)
        for counts in (True, False)
    ]
    assert [(report["counted"], report["last_full_year"]) for report in reports] == [
        ((2016, 2024), 2023),
        (None, 2023),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("../up --format aminer dblp.gz", "no name for a corpus"),
        ("demo --format aminer dblp.gz", "registered data set"),
        ("mine --format amnier dblp.gz", "Did you mean 'aminer'"),
        ("mine --format aminer", "Name the files"),
        ("mine --format aminer absent", "no file or folder absent"),
        ("mine --format aminer cut.gz", "not a whole gzip file"),
        ("mine --format s2ag dblp.gz", "None of the files is a shard"),
        (
            "mine --format aminer dblp.gz --field Art",
            "None of the 4 records is kept: 3 in another field",
        ),
        ("mine --format aminer dblp.gz --years soon", "--years takes"),
        ("mine --format aminer dblp.gz --last-full-year 2010", "span 2001-2003"),
    ],
)
def test_mistakes(cli, line, message):
    write_lines("dblp.gz", AMINER)
    Path("cut.gz").write_bytes(Path("dblp.gz").read_bytes()[:-20])
    done = cli(f"data import {line}")
    assert (done.code, message in done.err) == (2, True)
    with pytest.raises(CitebenchError, match="Unknown data set"):
        imported()


def test_info_and_list_show_an_import(small, cli, tmp_path):
    citebench.import_data("mine", "csv", write_folder(small, tmp_path / "folder"))
    facts = citebench.info("mine")
    assert sum(row["papers"] for row in facts["by_year"]) == 240
    assert {row["year"]: row["citations"] for row in facts["by_year"]}[
        2015
    ] == small.citation_counts(2015, 2015).sum()
    assert facts["tasks"]["impact"]["test_years"][3] == [2012, 2016]
    assert "test years 2012-2016 at horizon 3" in cli("data info mine").out
    assert "mine" in cli("list").out


@pytest.mark.parametrize(
    ("files", "format_name", "papers", "citations"),
    [
        ("openalex-csv", "openalex", 613, 3522),
        ("openalex-api/json*", "openalex", 74, 5),
        ("openalex-api", "openalex", 75, 5),
        ("openalex-snapshot", "openalex", 27, 0),
        ("s2ag", "s2ag", 100, 0),
        ("aminer-text", "aminer", 5062, 1984),
        ("aminer-v12", "aminer", 276, 0),
        ("aminer-v13", "aminer", 61, 1),
        ("aminer-v18-jsonl", "aminer", 7, 0),  # its one citation is of a paper by itself
    ],
)
def test_the_samples(mirror, files, format_name, papers, citations):
    report = citebench.import_data(
        "sample", format_name, sorted(Path(mirror, "formats").glob(files))
    )
    assert (report["records"], len(imported("sample")), imported("sample").citations.height) == (
        papers,
        papers,
        citations,
    )
