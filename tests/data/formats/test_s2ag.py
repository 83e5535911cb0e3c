import citebench
from tests.data.sources import opened, write_lines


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
    assert opened().papers.select("id", "year", "abstract", "authors").rows() == [
        ("1", 2001, None, ["Ann"]),
        ("2", 2002, "Text", []),
    ]
    assert report["citations"] == 1
    assert report["dropped_citations"] == {"unknown_id": 2, "self_citation": 0, "duplicate": 1}
