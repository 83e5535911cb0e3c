import polars as pl
import pytest

import citebench

# The stored results of the boards are keyed by these.
FINGERPRINTS = {
    "vispub": "28be7e4c585ee40e",
    "hepth": "36f436c102ac253a",
    "arxiv-1996": "1e058adb4f1c23ea",
    "infosys": "ccd39dd8332a36fd",
    "arxiv-cs": "4d6f4c0a9234ede3",
    "gwas": "b4b11d177513bb0d",
    "finance": "99d11dc64656f2ea",
    "pst": "09470c721267e0f0",
    "athar-context": "91489a464b1b5c62",
    "athar-sentiment": "83d2af1eca7d01dc",
}


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_fingerprints(real_data, name):
    assert citebench.open_dataset(name).corpus.fingerprint() == FINGERPRINTS[name]


def test_each_reference_of_vispub_is_kept_or_dropped_once(real_data):
    """The file's cells hold 89,032 references. Four have a space inside."""
    corpus = citebench.open_dataset("vispub").corpus
    dropped = corpus.dropped.unknown_id + corpus.dropped.self_citation + corpus.dropped.duplicate
    assert corpus.citations.height + dropped == 89_032


@pytest.mark.parametrize(
    ("name", "papers", "citations", "years"),
    [
        ("vispub", 3752, 18575, (1990, 2023)),
        ("hepth", 29555, 352768, (1992, 2003)),
        ("arxiv-1996", 49264, 145644, (1991, 1996)),
        ("infosys", 20731, 193986, (1977, 2025)),
        ("arxiv-cs", 150355, 1073053, (1990, 2020)),
        ("gwas", 5756, 0, (2005, 2022)),
        ("finance", 6673, 0, (1997, 2011)),
    ],
)
def test_sizes(real_data, name, papers, citations, years):
    facts = citebench.info(name)
    assert facts["papers"] == papers
    assert facts["citations"] == citations
    assert (facts["first_year"], facts["last_year"]) == years


@pytest.mark.parametrize(
    ("name", "sizes", "increments", "male", "log_r2"),
    [
        ("vispub", [3105, 2456, 649, 127], 5290, 0.3922, 0.2963),
        ("hepth", [18945, 10711, 8234, 2803], 96592, 0.6128, 0.3372),
    ],
)
def test_persistence_has_its_known_scores(real_data, name, sizes, increments, male, log_r2):
    result = citebench.run("impact", "persistence", name)
    assert [result[part]["n"] for part in ("total", "prev", "fresh", "immed")] == sizes
    assert pl.read_parquet(result.predictions)["truth"].sum() == increments
    assert result.metrics["total"]["male"] == pytest.approx(male, abs=5e-5)
    assert result.metrics["total"]["log_r2"] == pytest.approx(log_r2, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "year", "targets", "truths", "male"),
    [
        ("infosys", 2015, 14206, 23076, 0.3401),
        ("infosys", 2018, 16034, 27015, 0.3243),
        ("infosys", 2021, 18072, 30390, 0.3420),
        ("arxiv-cs", 2013, 23335, 64490, 0.5130),
        ("arxiv-cs", 2016, 55749, 435900, 0.5789),
        ("gwas", 2015, 2636, 107515, 0.7026),
        ("gwas", 2018, 3945, 130678, 0.7012),
        ("finance", 2008, 4691, 108060, 0.8030),
        ("finance", 2011, 6673, 164038, 0.6477),
    ],
)
def test_each_test_window_has_its_known_values(real_data, name, year, targets, truths, male):
    result = citebench.run("impact", "persistence", name, test_year=year, out=None)
    assert result["total"]["n"] == targets
    assert result.table()["truth"].sum() == truths
    assert result["total"]["male"] == pytest.approx(male, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "last_test_year", "development_year"),
    [
        ("infosys", 2021, 2012),
        ("arxiv-cs", 2016, 2010),
        ("gwas", 2018, 2012),
        ("finance", 2011, 2005),
    ],
)
def test_by_default_validation_scores_no_test_window(
    real_data, name, last_test_year, development_year
):
    assert citebench.task("impact", name).years["test"] == last_test_year
    assert citebench.task("impact", name, split="valid").years["scored"] == development_year


@pytest.mark.parametrize(("name", "citations"), [("gwas", 511_634), ("finance", 795_230)])
def test_outside_counts_add_up(real_data, name, citations):
    assert citebench.open_dataset(name).corpus.citation_counts().sum() == citations


@pytest.mark.parametrize(("name", "reference"), [("vispub", 0.280), ("hepth", 0.467)])
def test_trees_come_within_five_percent_of_the_reference(real_data, name, reference):
    assert citebench.run("impact", "trees", name).metrics["total"]["male"] < 1.05 * reference
