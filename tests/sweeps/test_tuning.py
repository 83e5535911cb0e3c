import json
import math
import shlex
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import citebench
from citebench import CitebenchError, Range, Search
from citebench.data.corpus import store
from citebench.data.datasets import Dataset
from citebench.kit.settings import TrainingSettings
from citebench.runs.search import mean_score
from citebench.sweeps.space import SearchSpace
from citebench.sweeps.suite import read_suite

YEARS = {"test_year": 2017, "horizon": 2}
SOURCE = """
import citebench

class Level(citebench.Model):
    class Settings(citebench.Settings):
        SPACE = {"level": citebench.Range(0.0, 6.0)}
        level: float = 50

    def predict(self, query):
        return query.answer(self.settings.level)
"""


def level_model(space, on_fit=lambda settings: None):
    class Level(citebench.Model):
        class Settings(citebench.Settings):
            SPACE: ClassVar = space
            level: float = 50
            steps: int = 1
            pair: tuple[int, ...] = (1, 2)

        def fit(self, training):
            on_fit(self.settings)

        def predict(self, query):
            return query.answer(self.settings.level)

    return Level


LEVEL = level_model({"level": Range(0.0, 6.0)})


@pytest.fixture
def tune(small):
    return lambda model=LEVEL, **given: citebench.tune("impact", model, small, **YEARS | given)


def drawn(search):
    return [trial.settings for trial in search.trials]


def edit(search, **fields):
    path = Path(search.path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields), encoding="utf-8")
    return path


def constant_error(truth, level):
    return np.abs(np.log1p(truth) - math.log1p(level)).mean()


@pytest.fixture
def validation_truth(small):
    """The citations of 2016 and 2017 to the papers up to 2015."""
    return small.citation_counts(2016, 2017)[small.years <= 2015]


def test_the_first_trial_is_the_defaults(tune, validation_truth):
    first = tune(trials=1).trials[0]
    assert first.settings == {}
    assert first.as_given == {"corpus 2015": pytest.approx(constant_error(validation_truth, 50))}


def test_each_trial_is_scored_as_given_and_rounded_and_the_best_wins(tune, validation_truth):
    search = tune(trials=6)
    levels = [trial.settings.get("level", 50) for trial in search.trials]
    best = [
        min(constant_error(validation_truth, each) for each in (level, round(level)))
        for level in levels
    ]
    assert [trial.score for trial in search.trials] == pytest.approx(best, abs=2e-3)
    assert search.winner.score == min(trial.score for trial in search.trials)


def test_a_seed_repeats_and_another_differs(tune):
    first, again, other = (
        drawn(tune(trials=5, seed=seed, out=out)) for seed, out in ((0, "a"), (0, "b"), (1, "c"))
    )
    assert first == again
    assert first != other


def test_draws_stay_in_the_space(tune):
    space = {
        "level": Range(0.1234, 0.1238),
        "steps": Range(2, 90, log=True),
        "pair": [(3,), (4, 5)],
    }
    for settings in drawn(tune(level_model(space)))[1:]:
        assert 0.1234 <= settings["level"] <= 0.1238
        assert settings["steps"] in range(2, 91)
        assert settings["pair"] in ([3], [4, 5])


def test_an_interrupted_search_ends_as_an_unbroken_one_and_repeats_no_fit(tune):
    fits = []

    def interrupt_the_sixth(settings):
        fits.append(settings.level)
        if len(fits) == 6:
            raise KeyboardInterrupt

    model = level_model({"level": Range(0.0, 6.0)}, interrupt_the_sixth)
    with pytest.raises(KeyboardInterrupt):
        tune(model)
    resumed = tune(model)
    assert len(fits) == 8 + 1
    assert drawn(resumed) == drawn(tune(out="unbroken"))


def test_a_larger_budget_goes_on_from_a_smaller_one(tune):
    fits = []
    model = level_model({"level": Range(0.0, 6.0)}, lambda settings: fits.append(settings.level))
    tune(model, trials=2)
    tune(model, trials=6)
    longer = tune(model, trials=9)
    assert len(fits) == 9
    assert drawn(longer) == drawn(tune(trials=9, out="at once"))


@pytest.mark.slow
def test_a_small_space_ends_early_with_each_value_once(tune):
    search = tune(level_model({"level": [1.0, 50.0, 2.0]}))
    assert sorted(each.get("level", 50) for each in drawn(search)) == [1, 2, 50]
    assert search.labels()["trials"] == 3


def test_a_default_between_the_whole_numbers_of_a_range(tune):
    class Half(LEVEL):
        class Settings(citebench.Settings):
            SPACE: ClassVar = {"level": Range(0, 40)}
            level: float = 1.5

    assert len(tune(Half, trials=5).trials) == 5


@pytest.mark.parametrize("change", [{"trials": []}, {"key": "another"}, {"format": "one"}])
def test_a_damaged_or_foreign_file_is_searched_again(tune, change):
    search = tune(trials=2)
    edit(search, **change)
    again = tune(trials=2)
    assert again.key == search.key
    assert drawn(again) == drawn(search)


def test_a_fixed_setting_is_not_searched(tune):
    model = level_model({"level": Range(0.0, 6.0), "steps": Range(1, 9)})
    search = tune(model, settings={"steps": 4}, trials=3)
    assert list(search.space) == ["level"]
    assert search.settings["steps"] == 4


def test_a_setting_that_another_switches_off_is_left_out(tune):
    class Switched(LEVEL):
        class Settings(TrainingSettings):
            SPACE: ClassVar = {"is_on": [True, False], "level": Range(0.0, 6.0)}
            is_on: bool = True
            level: float = 1

            def unused(self):
                return {} if self.is_on else {"level": "with is_on=false"}

    assert {"is_on": False} in drawn(tune(Switched))


def test_a_trial_whose_model_fails_is_spent(tune):
    def fail_above_three(settings):
        if 3 < settings.level < 50:
            raise ValueError("diverged")

    search = tune(level_model({"level": Range(0.0, 6.0)}, fail_above_three))
    failed = [trial for trial in search.trials if trial.error]
    assert len(search.trials) == 8
    assert failed
    assert all("diverged" in trial.error and trial.score is None for trial in failed)
    assert search.winner.settings["level"] <= 3


def test_if_the_defaults_fail_nothing_is_spent(tune):
    def fail_without_file(settings):
        Path("needed").read_text()

    model = level_model({"level": Range(0.0, 6.0)}, fail_without_file)
    with pytest.raises(citebench.ModelError, match="FileNotFoundError"):
        tune(model, trials=4)
    Path("needed").touch()
    assert not any(trial.error for trial in tune(model, trials=4).trials)


def test_no_trial_sees_a_year_after_the_test_year(small, tune):
    on_the_cut = citebench.tune("impact", LEVEL, small.cut(2019), trials=3, **YEARS)
    assert [each.score for each in on_the_cut.trials] == [each.score for each in tune().trials[:3]]


@pytest.mark.parametrize(
    ("space", "given", "message"),
    [
        ({}, {}, "nothing to tune"),
        ({"level": [1, 2]}, {"settings": {"level": 1}}, "nothing to tune"),
        (["level"], {}, "SPACE must be a dict"),
        ({"levle": [1]}, {}, "Did you mean 'level'"),
        ({"level": range(3)}, {}, "must be a citebench.Range or a list"),
        ({"steps": ["many"]}, {}, "takes no settings from its SPACE"),
        ({"level": [1]}, {"trials": 0}, "--trials must be from 1"),
        ({"level": [1]}, {"split": "test"}, "only the valid split"),
        ({"level": [1]}, {"jobs": 2}, "cannot import a class"),
    ],
)
def test_mistakes(tune, space, given, message):
    with pytest.raises(CitebenchError, match=message):
        tune(level_model(space), **given)


@pytest.mark.parametrize(
    ("scores", "mean"),
    [([1, 4], 2), ([0, 3], 0), ([-1, 3], 1), ([2, None], None), ([math.nan], None), ([], None)],
)
def test_the_mean_over_windows(scores, mean):
    assert mean_score(dict(enumerate(scores))) == mean


def test_a_suite_searches_before_its_first_test_year():
    suite = {"tasks": "impact", "models": "trees", "test_years": [2017, 2014], "search": 8}
    _, experiments = read_suite(suite)
    assert [each.options.test_year for each in experiments] == [2017, 2014]
    assert [each.search.options.test_year for each in experiments] == [2014, 2014]


class TestTheWinner:
    @pytest.fixture
    def search(self, tune):
        return tune(trials=4)

    def test_its_run_keeps_the_trials_the_rounding_and_the_search(self, small, search):
        result = citebench.run("impact", LEVEL, small, tuned=search.path, out="boards", **YEARS)
        assert result.trials == 4
        assert result.changed_settings == search.winner.settings
        assert result.whole_counts == search.winner.whole_counts
        assert Search.load(f"boards/searches/impact/{result.search}").trials == search.trials

    def test_verify_holds_a_result_to_its_search(self, small, search):
        store.save(small, data := Path("corpus.corpus"))
        record = citebench.run("impact", LEVEL, small, tuned=search, **YEARS).path_in(
            Path("results")
        )
        assert citebench.verify("results", [data]) == {record: None}
        fields = json.loads(Path(search.path).read_text())
        Path(search.path).write_text(json.dumps(fields | {"trials": fields["trials"] * 2}))
        assert citebench.verify("results", [data]) == {
            record: "Its trials is 4, but its search has 8."
        }

    def test_other_settings_are_not_the_winner(self, small, search):
        with pytest.raises(CitebenchError, match="not the program that won"):
            citebench.run("impact", LEVEL, small, tuned=search, settings={"steps": 2}, **YEARS)

    def test_another_task_is_not_the_winners(self, small, search):
        with pytest.raises(CitebenchError, match="tuned Level on impact, not Level on sequence"):
            citebench.run("sequence", LEVEL, small, tuned=search, **YEARS)

    def test_it_is_not_tested_on_labels_that_chose_it(self, small, search):
        with pytest.raises(CitebenchError, match="up to 2017, so its winner cannot be tested"):
            citebench.run("impact", LEVEL, small, tuned=search, test_year=2015, horizon=2)

    def test_an_unfinished_search_has_none(self, search):
        with pytest.raises(CitebenchError, match="is not finished"):
            citebench.run("impact", LEVEL, tuned=edit(search, is_finished=False))

    def test_its_data_is_known_under_another_name(self, small, search):
        renamed = Dataset("renamed", small)
        with pytest.raises(CitebenchError, match="cannot be tested at 2015"):
            citebench.run("impact", LEVEL, renamed, tuned=search, test_year=2015, horizon=2)

    def test_it_is_not_tested_on_a_cohort_that_chose_it(self, small):
        """The search scores 2015, and the test at 2017 has 2015 to 2017."""
        data = Dataset("cohorts", small, cohorts=3)
        search = citebench.tune("cold-start", LEVEL, small, trials=1, **YEARS)
        with pytest.raises(CitebenchError, match="cannot be tested at 2015"):
            citebench.run("cold-start", LEVEL, data, tuned=search, **YEARS)
        later = citebench.run("cold-start", LEVEL, data, tuned=search, test_year=2018, horizon=2)
        assert later.years["first test"] == 2016

    @pytest.mark.parametrize(
        "change",
        [
            {"key": "x/../../../../outside"},
            {"task": ".."},
            {"model": "a\\b"},
            {"trials": []},
            {"trials": [{"settings": {}, "configuration": "unscored"}]},
        ],
    )
    def test_an_edited_file_is_refused(self, small, search, change):
        with pytest.raises(CitebenchError, match="is not the record of a search"):
            citebench.run("impact", LEVEL, small, tuned=edit(search, **change), **YEARS)

    def test_it_replaces_no_search_of_the_same_name(self, small, search):
        before = Path(search.path).read_bytes()
        shorter = search.model_copy(update={"trials": [search.winner]})
        with pytest.raises(CitebenchError, match="a search of the same name"):
            citebench.run("impact", LEVEL, small, tuned=shorter, **YEARS)
        assert Path(search.path).read_bytes() == before

    def test_a_file_does_not_decide_where_the_key_is_sent(self, small, tune):
        class Asks(LEVEL):
            class Settings(LEVEL.Settings):
                language_url: str = ""

        given = {"settings": {"language_url": "http://server.invalid/v1"}}
        path = tune(Asks, trials=1, **given).path
        with pytest.raises(CitebenchError, match="sends papers and your key"):
            citebench.run("impact", Asks, small, tuned=path, **YEARS)
        assert citebench.run("impact", Asks, small, tuned=path, **given, **YEARS).trials == 1


@pytest.mark.slow
class TestInOtherProcesses:
    MODEL = "level.py:Level"

    @pytest.fixture(autouse=True)
    def file(self):
        Path("level.py").write_text(SOURCE)

    def test_the_command_that_is_printed_tests_the_winner(self, cli):
        table = cli(f"tune --task impact --model {self.MODEL} --trials 3").out
        assert table.count("\n1 ") + table.count("\n2 ") + table.count("\n3 ") == 3
        words = shlex.split(table.splitlines()[-1])[1:]
        assert json.loads(cli(" ".join([*words, "--json"])).out)["trials"] == 3
        record = json.loads(cli(f"tune --task impact --model {self.MODEL} --trials 3 --json").out)
        assert record["path"] == words[-1]
        assert f"Trial {record['winner']} wins" in table

    def test_a_search_that_cannot_go_on_ends_no_sweep(self, monkeypatch):
        draws = SearchSpace.draws

        def only_the_first_round(space, earlier, seed):
            if earlier:
                raise CitebenchError("No second round.")
            return draws(space, earlier, seed)

        monkeypatch.setattr(SearchSpace, "draws", only_the_first_round)
        summary = citebench.sweep({"tasks": "impact", "models": [self.MODEL, "mean"], "search": 5})
        assert list(summary.failed.values()) == ["No second round."]
        assert [result.model for result in summary.ran] == ["mean"]

    def test_the_number_of_workers_changes_no_trial(self, monkeypatch, small):
        monkeypatch.setattr("citebench.sweeps.pools.cores", lambda: 3)
        one, three = (
            citebench.tune("impact", self.MODEL, ["demo", small], jobs=jobs, out=str(jobs))
            for jobs in (1, 3)
        )
        assert drawn(one) == drawn(three)
        assert [each.scores for each in one.trials] == [each.scores for each in three.trials]

    def test_a_cluster_gives_the_same_trials(self):
        from distributed import LocalCluster

        local_only = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
        local_only["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=1, threads_per_worker=1, protocol="tcp", **local_only) as one:
            remote = citebench.tune("impact", self.MODEL, trials=5, scheduler=one.scheduler_address)
        local = citebench.tune("impact", self.MODEL, trials=5, out="local")
        assert [each.scores for each in remote.trials] == [each.scores for each in local.trials]

    def test_one_search_of_a_suite_serves_all_its_windows(self):
        suite = {
            "tasks": "impact",
            "models": [self.MODEL, "persistence"],
            "data": {"name": "demo", "test_years": [2015, 2017], "horizon": 3},
            "search": {"trials": 5, "data": "demo"},
        }
        assert len(citebench.sweep(suite, dry_run=True).pending) == 2 + 4
        assert not Path("results").exists()
        ran = citebench.sweep(suite).ran
        (search,) = map(Search.load, Path("results/searches/impact").iterdir())
        tuned = [result for result in ran if result.trials == 5]
        assert [result.years["test"] for result in tuned] == [2015, 2017]
        assert all(result.changed_settings == search.winner.settings for result in tuned)
        assert [result.trials for result in ran if result.model == "persistence"] == [None, None]
        again = citebench.sweep(suite)
        assert len(again.current) == 4
        assert again.ran == []
