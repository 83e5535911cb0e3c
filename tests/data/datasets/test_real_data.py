import polars as pl
import pytest

import citebench

# As release 0.1.0 gives them. The stored results of the boards are keyed by these.
FINGERPRINTS = {
    "vispub": "28be7e4c585ee40e",
    "hepth": "36f436c102ac253a",
    "arxiv-1996": "1e058adb4f1c23ea",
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
    assert [scores["n"] for scores in result.metrics.values()] == sizes
    assert pl.read_parquet(result.predictions)["truth"].sum() == increments
    assert result.metrics["total"]["male"] == pytest.approx(male, abs=5e-5)
    assert result.metrics["total"]["log_r2"] == pytest.approx(log_r2, abs=5e-5)


@pytest.mark.parametrize(("name", "reference"), [("vispub", 0.280), ("hepth", 0.467)])
def test_trees_come_within_five_percent_of_the_reference(real_data, name, reference):
    assert citebench.run("impact", "trees", name).metrics["total"]["male"] < 1.05 * reference
