from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

import citebench
from tests.reports.boards.toy import GAP, HITS, WORST, Toy, overall, read, store, store_errors

pytestmark = pytest.mark.usefixtures("drawn")
FIVE = {"a": 0.80, "b": 0.70, "c": 0.75, "d": 0.85, "e": 0.72}


def test_each_corpus_weighs_the_same_in_skill():
    for year, (naive, mine) in {2000: (2, 1), 2003: (4, 0.5)}.items():
        store("naive", naive, data="long", years={"test": year})
        store("mine", mine, data="long", years={"test": year})
    store_errors("naive", short=10)
    store_errors("mine", short=9)
    rows = overall()
    assert rows["mine"]["skill"] == pytest.approx(1 - (0.25 * 0.9) ** 0.5, abs=1e-6)
    assert rows["mine"]["windows"] == 3
    assert rows["naive"]["skill"] == 0


def test_seeds_are_averaged_before_the_ratio():
    store("naive", 4)
    store("mine", 1, seed=0)
    store("mine", 3, seed=1)
    assert overall()["mine"]["skill"] == 0.5


def test_the_interval_and_the_test_are_about_corpora():
    store_errors("naive", **dict.fromkeys(FIVE, 1))
    store_errors("mine", **FIVE)
    expected = stats.ttest_1samp(np.log(list(FIVE.values())), 0)
    rows = overall()
    high, low = 1 - np.exp(expected.confidence_interval())
    assert rows["mine"]["low"] == pytest.approx(low, abs=1e-6)
    assert rows["mine"]["high"] == pytest.approx(high, abs=1e-6)
    assert rows["naive"]["p_against_first"] == pytest.approx(expected.pvalue, abs=1e-6)
    assert "mine is the leader: it beats every other row." in read("results/README.md")


def test_clear_wins_on_most_corpora_are_no_claim_about_corpora():
    store_errors("naive", **dict.fromkeys(FIVE, 1))
    store_errors("mine", **FIVE | {"a": 1.3})
    citebench.leaderboard()
    for page in map(read, ["results/README.md", "results/site/index.html"]):
        assert "mine has the best score, but the test cannot tell it from naive." in page
        assert "leader:" not in page
        assert " beats " not in page


def test_with_the_windows_as_given_only_papers_and_seeds_are_uncertain():
    random, logs, variances = np.random.default_rng(0), [], []
    for data, papers, most in [("a", 300, 1), ("b", 200, 3)]:
        misses = random.uniform(0, most, papers)
        ids = {"id": [f"{data}{number}" for number in range(papers)]}
        store("naive", 1, data=data, truth=[0.0] * papers, columns=ids, model_kind="baseline")
        store("mine", misses.tolist(), data=data, truth=[0.0] * papers, columns=ids)
        logs.append(np.log(misses.mean()))
        variances.append(misses.var() / papers / misses.mean() ** 2)
    reach = 1.97 * sum(variances) ** 0.5 / 2
    rows = overall()
    assert rows["mine"]["low_fixed"] == pytest.approx(1 - np.exp(np.mean(logs) + reach), abs=0.005)
    assert rows["mine"]["high_fixed"] == pytest.approx(1 - np.exp(np.mean(logs) - reach), abs=0.005)
    assert rows["naive"]["p_against_first_fixed"] < 0.001
    assert rows["naive"]["p_against_first"] > 0.5
    assert "On these windows alone, its gap to naive is significant." in read("results/README.md")


def test_the_verdict_on_two_rivals_is_grammatical():
    store_errors("mine", a=1, b=5)
    for data in "ab":
        store("naive", 6, data=data, model_kind="baseline")
        store("theirs", 5.5, data=data, model_kind="published")
    citebench.leaderboard()
    page = read("results/README.md")
    assert "The test cannot tell mine from theirs or naive." in page
    assert "its gaps to theirs and naive are significant." in page


def test_repeating_a_window_adds_no_certainty():
    misses = np.random.default_rng(0).uniform(0, 1.9, 200).tolist()
    widths = []
    for year in (2000, 2001):
        store("naive", 1, truth=[0.0] * 200, years={"test": year})
        store("mine", misses, truth=[0.0] * 200, years={"test": year})
        widths.append(overall()["mine"]["high"] - overall()["mine"]["low"])
    relative_error = np.std(misses) / 200**0.5
    assert widths[0] == pytest.approx(2 * 1.97 * relative_error, rel=0.1)
    assert widths[1] == pytest.approx(widths[0], abs=1e-5)
    assert "say nothing about other corpora" in read("results/README.md")


def test_all_pairs_are_tested_and_corrected_together():
    errors = {"mine": FIVE, "other": FIVE | {"a": 0.9, "b": 0.8}, "naive": dict.fromkeys(FIVE, 1)}
    for model, own in errors.items():
        store_errors(model, **own)
    citebench.leaderboard()
    pairs = pl.read_csv("results/overall-pairs.csv")
    names = pairs.select("model", "against").rows()
    assert names == [("mine", "other"), ("mine", "naive"), ("other", "naive")]
    logs = {model: np.log(list(own.values())) for model, own in errors.items()}
    raw = [stats.ttest_rel(logs[first], logs[second]).pvalue for first, second in names]
    corrected = stats.false_discovery_control(raw)
    assert pairs["p"].to_list() == pytest.approx(raw, abs=1e-6)
    assert pairs["p_corrected"].to_list() == pytest.approx(corrected, abs=1e-6)
    assert pairs["win_rate"].to_list() == [0.7, 1, 1]


def test_the_win_rate_counts_a_tie_as_half_and_each_corpus_alike():
    for year, mine in {2000: 1, 2003: 3}.items():
        for model, miss in {"naive": 3, "other": 2, "mine": mine}.items():
            store(model, miss, data="long", years={"test": year})
    for model, miss in {"naive": 3, "other": 2, "mine": 1}.items():
        store(model, miss, data="short")
    assert overall()["mine"]["win_rate"] == ((1 + 0.25) / 2 + 1) / 2


def test_a_row_that_lacks_a_window_is_listed_with_what_it_has():
    store_errors("naive", a=4, b=4)
    store_errors("whole", a=3, b=3)
    store_errors("part", a=1)
    rows = overall()
    assert rows["whole"]["rank"] == 1
    assert rows["whole"]["win_rate"] == 1
    assert rows["part"]["rank"] is None
    assert rows["part"]["windows"] == 1
    assert rows["part"]["skill"] == 0.75
    assert "1 of 2" in read("results/README.md")


def test_corpora_with_and_without_a_graph_are_ranked_apart():
    for data, citations in {"linked": 10, "counted": 0}.items():
        store("naive", 4, data=data, data_facts={"citations": citations})
    store("network", 1, data="linked", data_facts={"citations": 10})
    citebench.leaderboard()
    assert pl.read_csv("results/overall.csv").select("corpora", "model", "rank").rows() == [
        ("with a graph", "network", 1),
        ("with a graph", "naive", 2),
        ("without a graph", "naive", 1),
    ]


@pytest.mark.parametrize(
    "other", [{"configuration": "other"}, {"trials": 4}, {"whole_counts": True}, {"variant": "v"}]
)
def test_a_row_is_one_across_windows_only_if_it_was_run_alike(other):
    store_errors("naive", a=4, b=4)
    store("mine", 1, data="a")
    store("mine", 1, data="b", **other)
    assert [row["windows"] for row in overall().values()] == [2, 1, 1]


def test_trials_are_a_number_for_every_row():
    store("naive", 4)
    store("mine", 1, trials=8)
    rows = overall()
    assert rows["mine (best of 8)"]["trials"] == 8
    assert rows["naive"]["trials"] == 1


def test_other_metrics_stand_beside_the_ranking_with_their_own_order():
    store("naive", 4)
    store("even", 2)
    store("mostly-exact", [1.0, 2.0, 3.0, 7.0])
    rows = overall()
    assert rows["mostly-exact"]["rank"] == 1
    assert rows["mostly-exact"]["skill_worst"] == 0.25
    assert rows["mostly-exact"]["mean_hits"] == 0.75
    assert "0.250 (2)" in read("results/README.md")


def test_without_the_baseline_rows_are_ranked_by_their_geometric_mean():
    store_errors("erratic", a=1, b=9)
    store_errors("steady", a=4, b=4)
    row = overall()["erratic"]
    assert row["rank"] == 1
    assert row["mean_gap"] == 3
    assert row["skill"] is None
    assert "the naive baseline naive did not run" in read("results/README.md")


def test_a_changed_baseline_is_not_the_baseline():
    store("naive", 4)
    store("naive", 2, whole_counts=True)
    assert overall()["naive (whole counts)"]["skill"] == 0.5


def test_a_perfect_model_has_a_skill_of_one():
    store("naive", 4)
    store("oracle", 0)
    assert overall()["oracle"]["skill"] == 1


def test_a_perfect_baseline_leaves_no_skill():
    store("naive", 0)
    store("mine", 1)
    assert overall()["mine"]["skill"] is None
    assert "naive has no error" in read("results/README.md")


@pytest.mark.parametrize(("perfect", "skill"), [(1, 1 - 0.25 / 0.75), (None, None)])
def test_where_higher_is_better_the_error_is_the_distance_from_perfect(perfect, skill, monkeypatch):
    monkeypatch.setattr(Toy, "metrics", (GAP, replace(HITS, perfect=perfect), WORST))
    monkeypatch.setattr(Toy, "ranked_by", "hits")
    store("naive", [1.0, 0.0, 0.0, 0.0])
    store("mine", [1.0, 2.0, 3.0, 99.0])
    row = overall()["mine"]
    assert row["rank"] == 1
    assert row["mean_hits"] == 0.75
    assert row["skill"] == pytest.approx(skill, abs=1e-6)


def test_where_no_row_has_every_window_none_is_ranked():
    store_errors("first", a=1)
    store_errors("second", b=1)
    assert [row["rank"] for row in overall().values()] == [None, None]
    assert "No row has every window" in read("results/README.md")


def test_the_summary_names_a_published_model_that_beats_ours():
    for model, kind, scale in [("theirs", "published", 1), ("citecast", "original", 1.2)]:
        for data, miss in FIVE.items():
            store(model, miss * scale, data=data, model_kind=kind)
    citebench.leaderboard()
    assert "theirs beats citecast." in read("results/README.md")
