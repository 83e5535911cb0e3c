"""Yearly counts from outside a corpus."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from citebench.kit.features import paper_features
from citebench.tasks import Options
from citebench.tasks.citations.cold_start import ColdStart
from citebench.tasks.citations.impact import Impact
from citebench_baselines.simple import Persistence
from tests.corpora import analysts_export, counts_only, write_folder, yearly_counts


def test_they_are_the_history_and_the_truth_and_the_output_says_so(small, cli, tmp_path):
    folder = write_folder(small, tmp_path / "mine")
    inside = citebench.run("impact", "persistence", folder)
    yearly_counts(small).with_columns(pl.col("count") * 10).filter(pl.col("count") > 0).write_csv(
        folder / "counts.csv"
    )
    outside = citebench.run("impact", "persistence", folder, test_year=2014, horizon=4)
    inside = citebench.run("impact", "persistence", small, test_year=2014, horizon=4)
    assert (
        outside.table()
        .select("truth", "prediction")
        .equals(inside.table().select(pl.col("truth", "prediction") * 10))
    )
    assert "own papers" in inside.remarks[0]
    assert (
        "outside the corpus, for 2010-2020" in cli("run --task impact --model mean --data mine").out
    )


def test_a_cut_and_a_cohort_hold_no_later_count():
    papers = pl.DataFrame(
        {"id": [f"p{number}" for number in range(60)], "year": np.repeat(np.arange(2000, 2006), 10)}
    )
    counts = pl.concat(papers.with_columns(year=year, count=1) for year in range(2000, 2007))
    corpus = citebench.build_corpus(papers, counts=counts)
    assert (
        corpus.last_full_year,
        corpus.cut(2002).counted,
        corpus.cut(2002).counts["year"].max(),
    ) == (
        2005,
        (2000, 2002),
        2002,
    )
    # Counts from before a paper's year are dated by the paper.
    assert corpus.citation_counts(2003, 2003)[[0, 30, 40]].tolist() == [1, 4, 0]
    (query,) = ColdStart(corpus, Options(horizon=1)).queries()
    assert not query.corpus.citation_counts()[query.rows].any()


def test_years_that_are_not_covered_are_unknown(small):
    corpus = counts_only(small, since=2015)
    task = Impact(corpus, Options())
    assert (
        task.years["test"],
        task.years["horizon"],
        [cut.year for cut in task.training().recent()],
    ) == (
        2018,
        2,
        [2016, 2015],
    )
    with pytest.raises(ValueError, match="before 2015 are unknown"):
        task.training().examples(2012)
    with pytest.raises(CitebenchError, match="needs counts from 2014 on"):
        Impact(corpus, Options(horizon=3))
    names, values = paper_features(cut := corpus.cut(2016), np.arange(len(cut)))
    assert (
        np.isnan(values[:, names.index("citations 2 years back")]).tolist()
        == (cut.years <= 2014).tolist()
    )


def test_a_year_without_any_row_is_not_taken_for_zero(small):
    counts = yearly_counts(small).filter(pl.col("year") != 2012)
    assert citebench.build_corpus(small.papers, counts=counts).counted == (2013, 2020)


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("12.0", 12),
        ("1,234", 1234),
        ("1.234", 1234),
        ("1 000", 1000),
        ("1.000", None),
        ("2.5", None),
        ("-1", None),
        ("", None),
    ],
)
def test_how_a_count_is_written(written, count):
    def build():
        return citebench.build_corpus(
            pl.DataFrame({"id": "a", "year": 2000}),
            counts=pl.DataFrame({"id": "a", "year": 2001, "count": written}),
        )

    if count is None:
        with pytest.raises(CitebenchError, match="count of paper 'a' in 2001"):
            build()
    else:
        assert build().citation_counts().tolist() == [count]


def scopus(table):
    """The years stand a line above the header, and an empty cell means none."""
    lines = table.with_columns(pl.col(r"^\d+$").replace(0, None)).write_csv().splitlines()
    names = lines[0].split(",")
    upper, lower = [""] * 4 + names[4:], names[:4] + ["7"] * (len(names) - 4)
    return "\n".join(["Citation overview", "", ",".join(upper), ",".join(lower), *lines[1:]])


EXPORTS = {
    "semicolons, a mark and CRLF": lambda table: (
        "\ufeff" + table.write_csv(separator=";", line_terminator="\r\n")
    ),
    "tabs and a title": lambda table: (
        "Citation report, 2021\n\n" + table.write_csv(separator="\t") + "\n\t\t\n"
    ),
    "other spellings": lambda table: (
        table.with_columns(
            pl.col("DOI").str.to_uppercase().str.replace("^", "https://doi.org/"),
            pl.col("Publication Year", r"^\d+$").cast(pl.Float64),
        )
        .rename(str.upper)
        .write_csv()
    ),
    "dates": lambda table: table.with_columns(
        pl.format("{}-03-01", "Publication Year")
    ).write_csv(),
    "a row of totals": lambda table: table.write_csv() + ",Total,,,9,1,1,1,1,1,1\n",
    "Scopus": scopus,
    "named years, and one to come": lambda table: (
        table.with_columns(pl.lit(0).alias("2021"))
        .rename(lambda name: name.replace("20", "Times Cited 20", 1))
        .write_csv()
    ),
}


@pytest.mark.parametrize("save", EXPORTS.values(), ids=EXPORTS)
def test_an_export_as_people_save_it(small, save):
    export = analysts_export(small, since=2015)
    export.write_csv("clean.csv")
    Path("saved.csv").write_bytes(save(export).encode())
    citebench.import_data("mine", "csv", "saved.csv")
    clean, imported = (citebench.open_dataset(data).corpus for data in ("clean.csv", "mine"))
    assert (imported.fingerprint(), imported.last_full_year) == (clean.fingerprint(), 2019)
    assert imported.citation_counts().tolist() == small.citation_counts(2015).tolist()
    assert imported.extras.to_dict(as_series=False) == {
        "department": export["Department"].to_list()
    }


def test_columns_can_be_mapped_and_a_paper_without_a_doi_keeps_its_row(small, cli):
    export = analysts_export(small, since=2015).rename(
        {"DOI": "Kennung", "Publication Year": "Jahr"}
    )
    export.with_columns(pl.col("Kennung").shift()).write_csv("export.csv")
    assert "--column year=NAME" in cli("data import mine --format csv export.csv").err
    assert (
        "Did you mean 'jahr'"
        in cli("data import mine --format csv export.csv --column year=Jahr --column id=Jar").err
    )
    assert (
        cli("data import mine --format csv export.csv --column year=Jahr --column id=Kennung").code
        == 0
    )
    assert f"{small.papers['title'][0]}, 2009" in citebench.open_dataset("mine").corpus.papers["id"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.with_columns(pl.col("2019").shift()), "could mean none or unknown"),
        (
            lambda table: table.with_columns(pl.col("2019").cast(pl.String).replace("0", "#N/A")),
            "missing or unknown",
        ),
        (
            lambda table: table.rename(lambda name: name.replace("20", "Zitate 20")),
            "--column YEAR=NAME",
        ),
        (lambda table: pl.concat([table, table[:1]]), "Duplicate paper ids|more than one count"),
        (
            lambda table: table.with_columns(pl.col("2019").alias("citations 2019")),
            "two columns of counts",
        ),
        (
            lambda table: table.with_columns(pl.lit("03/04/19").alias("Publication Year")),
            "must be a four-digit year",
        ),
    ],
)
def test_what_is_ambiguous_gets_a_message(small, change, message):
    change(analysts_export(small, since=2015)).write_csv("export.csv")
    with pytest.raises(CitebenchError, match=message):
        citebench.import_data("mine", "csv", "export.csv")


def test_exports_of_different_years_are_not_joined(small):
    export = analysts_export(small, since=2015)
    export[:100].write_csv("new.csv")
    export[100:].drop("2020").write_csv("old.csv")
    with pytest.raises(CitebenchError, match=r"2015-2020 in new\.csv, 2015-2019 in old\.csv"):
        citebench.import_data("mine", "csv", ["new.csv", "old.csv"])


def test_papers_of_one_title_without_a_doi_stay_apart():
    Path("a.csv").write_text(
        "DOI,EID,Title,Year,2019\n,,Editorial,2019,1\n,,Editorial,2019,2\n,e3,Editorial,2019,3\n"
    )
    assert citebench.open_dataset("a.csv").corpus.papers["id"].to_list() == [
        "Editorial, 2019",
        "Editorial, 2019 (2)",
        "e3",
    ]


def test_persistence_takes_unknown_years_to_be_like_the_known():
    papers = pl.DataFrame({"id": ["old", "young"], "year": [2000, 2019]})
    corpus = citebench.build_corpus(
        papers, counts=papers.with_columns(year=2020, count=5), last_full_year=2020
    )
    assert Persistence().predict(citebench.Query(corpus, np.arange(2), 3))[
        "prediction"
    ].to_list() == [15, 10]


@pytest.mark.parametrize(
    ("sizes", "last"),
    [
        ([30, 30, 8, 1], 2001),
        ([50, 50, 35, 1], 2001),
        ([30, 30, 30, 1], 2002),
        ([30, 30, 25, 9], 2002),
    ],
)
def test_a_thin_year_is_not_made_full_by_papers_dated_ahead(sizes, last):
    papers = pl.DataFrame(
        {"id": np.arange(sum(sizes)), "year": np.repeat(np.arange(2000, 2004), sizes)}
    )
    assert (
        citebench.build_corpus(papers, pl.DataFrame({"citing": 40, "cited": 0})).last_full_year
        == last
    )
