"""Tables with a column of counts for each year."""

from pathlib import Path

import polars as pl
import pytest

import citebench
from citebench import CitebenchError
from tests.corpora import analysts_export
from tests.data.sources import opened, write


def scopus(table):
    """The years stand a line above the header, and an empty cell means none."""
    lines = table.with_columns(pl.col(r"^\d+$").replace(0, None)).write_csv().splitlines()
    names = lines[0].split(",")
    upper = [""] * 4 + names[4:]
    lower = names[:4] + ["7"] * (len(names) - 4)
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
    clean, imported = (opened(data) for data in ("clean.csv", "mine"))
    assert imported.fingerprint() == clean.fingerprint()
    assert imported.last_full_year == 2019
    assert imported.citation_counts().tolist() == small.citation_counts(2015).tolist()
    assert imported.extras.to_dict(as_series=False) == {
        "department": export["Department"].to_list()
    }


def test_columns_can_be_mapped_and_a_paper_without_a_doi_keeps_its_row(small, cli):
    export = analysts_export(small, since=2015).rename(
        {"DOI": "Kennung", "Publication Year": "Jahr"}
    )
    export.with_columns(pl.col("Kennung").shift()).write_csv("export.csv")
    command = "data import mine --format csv export.csv"
    assert "--column year=NAME" in cli(command).err
    assert "Did you mean 'jahr'" in cli(f"{command} --column year=Jahr --column id=Jar").err
    assert cli(f"{command} --column year=Jahr --column id=Kennung").code == 0
    assert f"{small.papers['title'][0]}, 2009" in opened().papers["id"]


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
    rows = [",,Editorial,2019,1", ",,Editorial,2019,2", ",e3,Editorial,2019,3"]
    write("a.csv", "\n".join(["DOI,EID,Title,Year,2019", *rows]))
    assert opened("a.csv").papers["id"].to_list() == [
        "Editorial, 2019",
        "Editorial, 2019 (2)",
        "e3",
    ]
