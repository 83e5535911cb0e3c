import pytest

from tests.reports.boards.toy import overall, read, store, store_errors

pytestmark = pytest.mark.usefixtures("drawn")
MODELS = {"first": 1, "second": 2, "third": 3, "naive": 4}
SAMPLE = {"data": "a", "max_targets": 2, "targets": "fewer", "truth": [1.0, 2.0]}


@pytest.fixture(autouse=True)
def suite():
    for model, miss in MODELS.items():
        store_errors(model, a=miss, b=miss)


def assert_the_suite_is_ranked_alone():
    rows = overall()
    assert [rows[model]["rank"] for model in MODELS] == [1, 2, 3, 4]
    assert rows["first"]["windows"] == 2
    assert rows["first"]["skill"] == 0.75


@pytest.mark.parametrize(
    "stray", [{"data": "theirs"}, {"data": "a", "years": {"test": 1990}}, SAMPLE]
)
def test_an_outsiders_own_window_unranks_nobody(stray):
    store("naive", 9, **stray)
    store("outsider", 1, **stray)
    store("outsider", 1, variant="another row of the same model", **stray)
    assert_the_suite_is_ranked_alone()
    assert overall()["outsider"]["windows"] == 0
    assert "does not count" in read("results/README.md")


@pytest.mark.parametrize("stray", [{"protocol": "published"}, {"split": "valid"}, SAMPLE])
def test_the_same_years_count_once(stray):
    for model in MODELS:
        store(model, 9, **{"data": "a"} | stray)
    assert_the_suite_is_ranked_alone()


def test_a_window_without_the_baseline_does_not_count():
    for model in ("first", "second", "third"):
        store_errors(model, c=9)
    assert_the_suite_is_ranked_alone()
    assert "does not count: naive did not run on it." in read("results/README.md")


def test_another_version_of_the_baseline_on_one_window_changes_nothing():
    store("naive", 9, data="a", configuration="newer")
    rows = overall()
    assert rows["first"]["windows"] == 2
    assert rows["first"]["skill"] == 0.75


def test_a_window_with_most_of_the_models_counts():
    for model in ("first", "second", "naive"):
        store_errors(model, c=MODELS[model])
    rows = overall()
    assert rows["first"]["windows"] == 3
    assert rows["third"]["rank"] is None
