import errno
import json
import os
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import citebench
from citebench import CitebenchError, FormatSpec
from citebench.data.formats import records
from citebench.kit import Batch
from citebench.testing.corpora import tables, tangled
from tests.corpora import write_folder
from tests.data.sources import AMINER, opened, write, write_lines


def stored_files(tmp_path):
    return {path.name: path.read_bytes() for path in (tmp_path / "cache/imported").iterdir()}


@pytest.fixture
def two_workers(monkeypatch):
    monkeypatch.setattr("citebench.data.imports.streaming.SECONDS_WITHOUT_WORKERS", 0)
    monkeypatch.setattr("citebench._support.processes.cores", lambda: 2)


@pytest.mark.slow
def test_many_blocks_on_several_cores_give_the_same_corpus(two_workers, monkeypatch):
    corpus = tangled(3, 200)
    papers, citations = tables(corpus)
    references = dict(citations.group_by("citing").agg("cited").rows())
    rows = papers.reverse().to_dicts()
    write_lines("dblp.gz", [row | {"references": references.get(row["id"])} for row in rows])
    monkeypatch.setattr(records, "BLOCK_BYTES", 5000)
    citebench.import_data("mine", "aminer", "dblp.gz")
    assert opened().citations.equals(corpus.citations)
    assert opened().papers.drop("venue_year").equals(corpus.papers.drop("venue_year"))


@pytest.mark.parametrize(
    "line",
    [
        '{"id": "x", "title": "cut',
        '{"id": "x", "year": 2000',
        "junk",
        '{"id": "x", "year": [1]}',
        '{"a":' * 500 + "1" + "}" * 500,
    ],
    ids=lambda line: line[:30],
)
def test_a_broken_record_is_named_and_the_earlier_import_stays(line, cli, tmp_path):
    write_lines("good.gz", AMINER)
    citebench.import_data("mine", "aminer", "good.gz")
    before = stored_files(tmp_path)
    write("bad.json", "\n".join([json.dumps(AMINER[0]), "", line, *map(json.dumps, AMINER[1:3])]))
    command = "data import mine --format aminer bad.json"
    done = cli(command)
    assert done.code == 2
    assert "bad.json, line 3," in done.err
    assert stored_files(tmp_path) == before
    assert "Broken record: bad.json, line 3" in cli(f"{command} --skip-broken").out
    assert len(opened()) == 3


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
    assert opened().papers["id"].to_list() == kept


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, 2002), ({"years": (2001, 2002)}, 2002), ({"last_full_year": 2003}, 2003)],
)
def test_the_last_full_year(options, expected):
    write_lines("dblp.gz", AMINER)
    assert (
        citebench.import_data("mine", "aminer", "dblp.gz", **options)["last_full_year"] == expected
    )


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
def test_mistakes(cli, tmp_path, line, message):
    write_lines("dblp.gz", AMINER)
    write("cut.gz", (tmp_path / "dblp.gz").read_bytes()[:-20])
    done = cli(f"data import {line}")
    assert done.code == 2
    assert message in done.err
    with pytest.raises(CitebenchError, match="Unknown data set"):
        opened()


def test_info_and_list_show_an_import(small, cli, tmp_path):
    citebench.import_data("mine", "csv", write_folder(small, tmp_path / "folder"))
    facts = citebench.info("mine")
    by_year = pl.DataFrame(facts["by_year"])
    assert by_year["papers"].sum() == 240
    assert by_year.filter(year=2015)["citations"].item() == small.citation_counts(2015, 2015).sum()
    assert facts["tasks"]["impact"]["test_years"][3] == [2012, 2016]
    assert "test years 2012-2016 at horizon 3" in cli("data info mine").out
    assert "mine" in cli("list").out


def test_data_frames_and_numpy_integers_work(small):
    frames = [table.to_pandas() for table in tables(small)]
    years = np.array([2009, 2020])
    report = citebench.import_data("mine", "csv", frames, years=years, last_full_year=years[1])
    assert json.loads(json.dumps(report))["last_full_year"] == 2020
    assert opened().fingerprint() == small.fingerprint()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"paths": 7}, "`paths` must be files or folders"),
        ({"paths": pl.DataFrame()}, "data frames for the format 'csv'"),
        ({"years": 2001}, "`years` must be a tuple of 2"),
    ],
)
def test_a_wrong_type_gets_one_message(arguments, message):
    with pytest.raises(CitebenchError, match=message):
        citebench.import_data("mine", "aminer", **{"paths": "dblp.gz"} | arguments)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch, cli):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    write_lines("home/dblp.gz", AMINER)
    assert cli("data import mine --format aminer ~/dblp.gz").code == 0
    write_lines("~/dblp.gz", AMINER[:2])
    assert "2 papers" in cli("data import mine --format aminer ./~/dblp.gz").out


@pytest.mark.parametrize("writer", ["zipfile.ZipFile.writestr", "polars.DataFrame.write_ipc"])
def test_a_full_disk_is_one_message_and_the_earlier_import_stays(
    writer, cli, tmp_path, monkeypatch
):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_lines("dblp.gz", AMINER)
    citebench.import_data("mine", "aminer", "dblp.gz")
    before = stored_files(tmp_path)
    monkeypatch.setattr(writer, fail)
    assert "no room on the disk" in cli("data import mine --format aminer dblp.gz").err
    assert stored_files(tmp_path) == before


@pytest.fixture
def add_format(register, monkeypatch):
    """Registers a reader as the format `own`."""

    def add(reader, streams):
        monkeypatch.setitem(sys.modules, "own_plugin", SimpleNamespace(read=reader))
        register("formats", FormatSpec("own", "own_plugin:read", streams=streams))

    return add


def test_a_plugins_streaming_format(small, add_format, cli):
    papers, citations = tables(small)
    batches = [
        Batch(citations=citations[:100].to_pandas()),
        Batch(papers[:100]),
        Batch(papers[100:], citations=citations[100:]),
    ]
    add_format(lambda paths, reading: batches, streams=True)
    assert cli("data import mine --format own anything").code == 0
    assert opened().fingerprint() == small.fingerprint()


@pytest.mark.slow
def test_a_plugins_chunks_need_not_be_importable_by_workers(small, add_format, two_workers):
    papers, citations = tables(small)

    def read(paths, reading):
        for some in papers.iter_slices(50):
            yield lambda some=some: Batch(some)
        yield lambda: Batch(citations=citations)

    add_format(read, streams=True)
    citebench.import_data("mine", "own", "anything")
    assert opened().fingerprint() == small.fingerprint()


def test_a_plugins_format_that_reads_a_whole_corpus(small, add_format, cli):
    add_format(lambda path: small, streams=False)
    assert "240 papers" in cli("data import mine --format own anything").out
    assert opened().fingerprint() == small.fingerprint()
    assert cli("run --task impact --model mean --data mine").code == 0
    assert "takes only" in cli("data import mine --format own anything --years 2010-").err


@pytest.mark.parametrize(
    ("chunk", "message"),
    [
        (lambda: 1 / 0, r"'own' failed with ZeroDivisionError.*test_importer\.py"),
        ({"id": "a"}, "gave a dict, not a Batch"),
        (Batch(pd.DataFrame({"id": ["a"]})), "papers has no column 'year'"),
    ],
)
def test_a_fault_of_a_plugins_reader_is_one_message(add_format, chunk, message):
    add_format(lambda paths, reading: [chunk], streams=True)
    with pytest.raises(CitebenchError, match=message):
        citebench.import_data("mine", "own", "anything")


def test_sentiments_can_be_imported(cli):
    write("said.csv", "cited,citing,year,polarity\na,b,2001,positive\n")
    assert "1 paper." in cli("data import mine --format polarities said.csv").out
    assert opened().sentences.rows() == [("a", "b", 2001, 1)]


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
    report = citebench.import_data("mine", format_name, sorted((mirror / "formats").glob(files)))
    assert report["records"] == papers
    assert len(opened()) == papers
    assert opened().citations.height == citations
