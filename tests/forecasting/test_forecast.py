from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from lxml import html

import citebench
from citebench.forecasting.forecaster import _fit_means
from citebench.forecasting.newcomers import Newcomers, lagged
from citebench.testing.scenarios import tables
from tests.corpora import analysts_export, write_folder

QUICK = {"rounds": 20}


@pytest.fixture
def unfinished(small):
    return replace(small, last_full_year=2019)


def test_every_paper_gets_a_row_under_calendar_years(unfinished):
    made = citebench.predict("impact", "persistence", unfinished, horizon=3)
    table = made.table.sort("id")
    assert table.columns[:7] == [
        "id",
        "title",
        "year",
        "citations_to_2019",
        "likely_2020_2022",
        "expected_2020_2022",
        "percentile_in_year",
    ]
    assert table["citations_to_2019"].to_list() == unfinished.citation_counts(last=2019).tolist()
    old, new = table.filter(pl.col("year") < 2020), table.filter(year=2020)
    assert old["likely_2020_2022"].to_list() == unfinished.cut(2019).citation_counts(2017).tolist()
    assert (set(old["model"]), set(new["model"]), new["expected_2020_2022"].min() > 0) == (
        {"persistence"},
        {"trees"},
        True,
    )
    cohort = old.filter(year=2017)
    best = cohort.filter(pl.col("expected_2020_2022") == pl.col("expected_2020_2022").max())
    assert best["percentile_in_year"][0] == round(100 * (1 - best.height / 2 / cohort.height), 1)


@pytest.mark.parametrize("task", ["impact", "cold-start"])
def test_the_backtest_is_the_benchmarks_run(unfinished, task):
    made = citebench.predict(task, "trees", unfinished, horizon=2, settings=QUICK)
    data = unfinished if task == "impact" else lagged(unfinished, Newcomers.of(unfinished))
    runs = {
        name: citebench.run(task, name, data, horizon=2, settings=QUICK if name == "trees" else {})
        for name in made.backtest["models"]
    }
    assert list(runs) == ["trees", "persistence" if task == "impact" else "mean"]
    assert [scores["male"] for scores in made.backtest["models"].values()] == [
        pytest.approx(run.metrics["total"]["male"]) for run in runs.values()
    ]
    targets = unfinished.years <= 2017 if task == "impact" else unfinished.years == 2018
    assert (made.backtest["years"], made.backtest["true_total"]) == (
        [2018, 2019],
        unfinished.citation_counts(2018, 2019)[targets].sum(),
    )


@pytest.mark.parametrize("model", ["citecast", "persistence"])
def test_the_unfinished_year_never_passes_as_a_full_one(unfinished, model):
    papers, citations = tables(unfinished)
    late = papers.filter(year=2020)["id"]
    # Half as many papers so far, and so half the citations.
    fewer = citebench.build_corpus(
        papers.filter(~pl.col("id").is_in(late[::2].implode())), citations, last_full_year=2019
    )
    whole, half = (
        citebench.predict(
            "impact",
            model,
            corpus,
            horizon=2,
            settings={"max_steps": 20} if model == "citecast" else {},
        )
        for corpus in (unfinished, fewer)
    )
    both = half.table.join(whole.table, on="id").filter(
        (pl.col("year") < 2020) | (model == "citecast")
    )
    assert both["expected_2020_2021"].to_list() == pytest.approx(
        both["expected_2020_2021_right"].to_list(), abs=2e-3
    )
    assert half.backtest == whole.backtest


def test_a_paper_dated_further_ahead_has_fewer_years(small):
    table = citebench.predict(
        "sequence", "mean", replace(small, last_full_year=2018), horizon=2
    ).table
    means = (
        table.group_by("year")
        .agg(pl.col("likely_2019", "likely_2019_2020").first())
        .rows_by_key("year", unique=True)
    )
    assert means[2020] == (0, means[2019][0])
    assert means[2019][1] > 0


def test_means_are_fitted_to_medians():
    rng = np.random.default_rng(0)
    likely = rng.integers(0, 20, 20_000).astype(float)
    labels = rng.poisson(1.3 * likely + 0.4)
    weights = _fit_means(likely, labels)
    assert weights @ [likely.sum(), np.sqrt(likely).sum(), len(likely)] == pytest.approx(
        labels.sum(), abs=2
    )
    assert (weights[2], weights @ [16, 4, 1]) == (
        pytest.approx(0.4, abs=0.06),
        pytest.approx(21.2, rel=0.02),
    )


def test_six_years_of_counts_give_a_forecast_with_totals(small, cli):
    export = analysts_export(small, since=2015)
    export.write_csv("export.csv")
    assert cli("data import mine --format csv export.csv").code == 0
    done = cli("predict --data mine --output out.csv --group-by Department --set max_steps=20")
    assert (
        "persistence" in done.out,
        "True total" in done.out,
        "outside the corpus, for 2015-2020" in done.out,
    ) == (
        True,
        True,
        True,
    )
    table, totals = pl.read_csv("out.csv"), pl.read_csv("out-totals.csv")
    assert (table.height, table["expected_2020_2021"].null_count(), set(table["counts"])) == (
        240,
        0,
        {"outside, 2015-2020"},
    )
    sums = table.group_by("department").agg(
        pl.col("expected_2020_2021").sum().round(1), pl.col("citations_2015_2019").sum()
    )
    assert sorted(totals.select(sums.columns).rows()) == sorted(sums.rows())
    law = export.filter(pl.col("Publication Year") <= 2017, Department="Law")
    assert (
        totals.filter(department="Law")["backtest_true_2018_2019"][0]
        == law["2018"].sum() + law["2019"].sum()
    )


@pytest.mark.parametrize("column", ["group", "model"])
def test_spellings_of_a_group_are_one(small, column):
    names = ["Civil Eng", "civil\xa0 eng ", "N/A", None] * 60
    made = citebench.predict(
        "impact",
        "persistence",
        replace(small, extras=pl.DataFrame({column: names})),
        group_by=column,
    )
    assert sorted((name.lower(), size) for name, size, *_ in made.totals.rows()) == [
        ("(none)", 120),
        ("civil eng", 120),
    ]


def test_new_papers_from_a_file(small, cli, tmp_path):
    write_folder(small, tmp_path / "mine")
    Path("new.csv").write_text(
        f"ID,Title,Authors,References,Team\nn1,One,{small.papers['authors'][230][0]},p0000200;p0000201,A\nn2,Two,nobody,,B\n"
    )
    done = cli(
        "predict --task cold-start --data mine --last-full-year 2020 --papers new.csv --output out.csv --group-by "
        "team --horizon 2"
    )
    table = pl.read_csv("out.csv")
    assert (
        done.code,
        "mean" in done.out,
        sorted(table["id"]),
        table["expected_2021_2022"].n_unique(),
    ) == (
        0,
        True,
        ["n1", "n2"],
        2,
    )
    assert not set(table["percentile_in_year"]) <= {25, 75}


@pytest.mark.parametrize(
    ("task", "model", "settings"),
    [("impact", "citecast", {"max_steps": 9}), ("sequence", "trees", QUICK)],
)
def test_a_saved_model_predicts_the_same_and_fits_nothing(
    unfinished, monkeypatch, task, model, settings
):
    first = citebench.predict(
        task, model, unfinished, horizon=2, settings=settings, save="model.zip"
    )
    monkeypatch.setattr("citebench.runs.configured.ConfiguredModel.fit", None)
    again = citebench.predict(data=unfinished, load="model.zip")
    assert (again.table.equals(first.table), again.backtest) == (True, first.backtest)
    assert sorted(ZipFile("model.zip").namelist())[-1] == "forecaster.json"


def test_titles_stay_text(small):
    titles = pl.Series(['=HYPERLINK("x")', "<script>alert(1)</script>"] * 120)
    corpus = replace(small, papers=small.papers.with_columns(title=titles, venue=titles))
    citebench.predict(
        "impact", "persistence", corpus, output="out.csv", report="out.html", group_by="venue"
    )
    for name, column in (("out.csv", "title"), ("out-totals.csv", "venue")):
        assert set(pl.read_csv(name)[column]) == {"'" + titles[0], titles[1]}
    page = html.parse("out.html").getroot()
    assert (
        len(page.findall(".//script")),
        titles[1] in page.text_content(),
        "no measure of merit" in page.text_content(),
    ) == (1, True, True)


@pytest.mark.parametrize(
    ("task", "model", "headings"),
    [
        (
            "impact",
            "dppdcc",
            [
                "Shares of diffusion, conformity, contribution",
                "By year of publication",
                "by venue",
                "by paper",
            ],
        ),
        ("cold-start", "ba-cite", ["What-if effects", "quality, %"]),
    ],
)
def test_the_report_explains_what_a_model_can(unfinished, task, model, headings):
    citebench.predict(
        task,
        model,
        unfinished,
        horizon=2,
        settings={"max_steps": 2, "width": 8, "validations": 1},
        report="out.html",
    )
    assert [
        heading
        for heading in headings
        if heading not in Path("out.html").read_text(encoding="utf-8")
    ] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--output out.xlsx", "must end in .csv"),
        ("--data mine --output mine/papers.csv", "will not be replaced"),
        ("--output a.csv --report a.csv", "will not be replaced"),
        (
            "--data mine --output a.csv --group-by year --report a-totals.csv",
            "will not be replaced",
        ),
        ("--group-by venu", "Did you mean 'venue'"),
        ("--task cold-start", "--papers FILE"),
        ("--task impact --papers mine/papers.csv", "no use for --papers"),
        ("--papers mine/papers.csv", "holds already"),
        ("--horizon 15", "too short"),
        ("--load mine/papers.csv", "was not written by"),
    ],
)
def test_mistakes(cli, small, tmp_path, options, message):
    write_folder(small, tmp_path / "mine")
    done = cli(f"predict --model mean {options}")
    assert (done.code, message in done.err) == (2, True)


def test_the_openalex_export_in_two_commands(mirror, cli):
    assert (
        cli(f"data import works --format openalex {mirror}/formats/openalex-csv/works.csv.gz").code
        == 0
    )
    assert cli("predict --data works --output forecast.csv").code == 0
    table = pl.read_csv("forecast.csv")
    assert (
        table["id"].n_unique(),
        table["expected_2025_2029"].is_finite().sum(),
        table["citations_2012_2024"].min() > 0,
    ) == (613, 613, True)
