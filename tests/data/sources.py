"""Small sources for the tests of readers and imports."""

import gzip
import json
from pathlib import Path

import polars as pl

import citebench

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


def opened(data="mine"):
    return citebench.open_dataset(data).corpus


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_lines(path, items):
    write(path, gzip.compress(CONTAINERS["lines"](items).encode()))


def work(number, year, cites=(), updated="2024-03-01", counts=(), **more):
    """A work as OpenAlex gives it."""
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


def corpus_of(years, pairs=("ba",), **columns):
    """Papers a, b, c and so on of these years, where "ba" means that b cites a."""
    papers = pl.DataFrame({"id": list("abcdef")[: len(years)], "year": years, **columns})
    citations = pl.DataFrame([tuple(pair) for pair in pairs], ["citing", "cited"], orient="row")
    return citebench.build_corpus(papers, citations)


def _as_files(tables):
    Path("folder").mkdir(exist_ok=True)
    for name, table in tables.items():
        table.with_columns(pl.col(pl.List(pl.String)).list.join(";")).write_csv(
            f"folder/{name}.csv"
        )
    return "folder"


def _imported(**tables):
    citebench.import_data("mine", "csv", _as_files(tables))
    return opened()


# Each takes the tables `papers`, `citations` and `counts`, and returns the corpus.
WAYS_IN = {
    "build_corpus": citebench.build_corpus,
    "path": lambda **tables: opened(_as_files(tables)),
    "import": _imported,
}
