import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl
import psutil
import pytest

import citebench
from citebench.data.corpus import store
from citebench.runs.record import stored_results
from tests.corpora import counts_only, write_folder

MODELS = """
import os, time
from pathlib import Path
import citebench

class Level(citebench.Model):
    class Settings(citebench.Settings):
        level: float = 1
        file: str = ""
        files: list[str] = []
        signals: str = ""

    def predict(self, query):
        settings = self.settings
        if settings.signals and self.context.seed == 1:
            marker = Path(settings.signals.removeprefix("at "))
            if not marker.exists():
                marker.write_text(str(os.getppid()))
                time.sleep(60)
        self.notes.details["threads"] = os.environ["OMP_NUM_THREADS"]
        files = [*filter(None, [settings.file]), *settings.files]
        return query.answer(sum(float(Path(file).read_text()) for file in files) or settings.level)

class Raises(Level):
    def fit(self, training):
        raise ValueError("no")

class Dies(Level):
    def fit(self, training):
        os._exit(9)
"""


@pytest.fixture(autouse=True)
def files(small, tmp_path):
    write_folder(small, tmp_path / "mine")
    Path("models.py").write_text(MODELS)


def sweep(text, **options):
    Path("suite.toml").write_text(text)
    return citebench.sweep("suite.toml", **options)


def sizes(summary):
    """How many runs ended in each way, without the ways in which none did."""
    return {name: len(runs) for name, runs in vars(summary).items() if runs}


@pytest.mark.slow
def test_it_reruns_only_what_changed():
    suite = (
        'tasks = ["impact", "cold-start"]\ndata = "mine"\n'
        'models = ["persistence", "models.py:Level"]\nseeds = [0, 1]\n'
    )
    assert sizes(sweep(suite, dry_run=True)) == {"pending": 6}
    assert not Path("results").exists()
    assert sizes(sweep(suite)) == {"ran": 6}
    again = sweep(suite)
    assert sizes(again) == {"current": 6}
    assert (
        again.current[0].predictions == citebench.run("impact", "persistence", "mine").predictions
    )
    Path(again.current[0].predictions).write_text("damaged")
    Path("models.py").write_text(MODELS + "# another version\n")
    assert sizes(sweep(suite)) == {"ran": 5, "current": 1}
    with Path("mine/citations.csv").open("a") as file:
        file.write("p0000100,p0000099\n")
    assert len(sweep(suite, dry_run=True).pending) == 6


def test_it_survives_failures_and_says_so(cli):
    Path("suite.toml").write_text(
        'tasks = "impact"\ndata = ["mine", "absent"]\n'
        'models = ["models.py:Dies", "models.py:Raises", "mean"]\n'
    )
    done = cli("sweep suite.toml")
    assert done.code == 1
    assert done.out.splitlines()[-1] == "1 ran, 0 current and skipped, 5 failed."
    assert all(
        cause in done.out
        for cause in ("exit code 9", "ValueError: no", "Unknown data set or path 'absent'")
    )


def test_only_the_winner_of_a_grid_meets_the_test():
    levels = [0, 2, 500]
    summary = sweep(
        f'tasks = "impact"\nmodels = "models.py:Level"\nseeds = [3, 4]\ngrid = {{level = {levels}}}'
    )
    trials, tested = (
        [result for result in summary.ran if result.split == split] for split in ("valid", "test")
    )
    best = min(trials, key=lambda result: result.metrics["total"]["male"]).settings["level"]
    assert sorted(result.settings["level"] for result in trials) == levels
    assert best < 500
    assert {result.years["scored"] for result in trials} == {2010}
    assert sorted((result.seed, result.settings["level"], result.trials) for result in tested) == [
        (3, best, 3),
        (4, best, 3),
    ]


@pytest.mark.slow
def test_a_grid_with_a_failed_trial_does_not_meet_the_test():
    Path("one.txt").write_text("1")
    summary = sweep(
        'tasks = "impact"\nmodels = "models.py:Level"\n'
        'grid = {file = ["one.txt", "absent", "gone"]}'
    )
    assert sizes(summary) == {"ran": 1, "failed": 2}
    assert summary.ran[0].split == "valid"


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
def test_ctrl_c_starts_no_further_run():
    Path("suite.toml").write_text(
        'tasks = "impact"\nmodels = "models.py:Level"\nseeds = 1\n'
        'variants = {a = {signals = "at a"}, b = {signals = "at b"}}'
    )
    # Tests that are started in the background ignore Ctrl-C, and would hand that on.
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "import citebench.__main__"
    )
    command = [sys.executable, "-c", script, "sweep", "suite.toml"]
    with subprocess.Popen(command, start_new_session=True) as running:
        while running.poll() is None and not Path("a").exists():
            time.sleep(0.05)
        os.killpg(running.pid, signal.SIGINT)
    assert running.returncode == 130
    assert not Path("b").exists()


def test_an_edited_plugin_is_not_current(register, monkeypatch, tmp_path):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # the model reads it
    monkeypatch.syspath_prepend(tmp_path)
    register("models", citebench.ModelSpec("level", "models:Level", task="impact"))
    citebench.run("impact", "level")
    suite = {"tasks": "impact", "models": "level"}
    assert sizes(citebench.sweep(suite, dry_run=True)) == {"current": 1}
    Path("models.py").write_text(MODELS + "# mended\n")
    assert sizes(citebench.sweep(suite, dry_run=True)) == {"pending": 1}
    del sys.modules["models"]


def test_a_record_with_edited_scores_is_not_current():
    record = Path(citebench.run("impact", "mean").predictions).with_suffix(".json")
    record.write_text(record.read_text().replace('"male": 0.', '"male": 0.0'))
    assert sizes(citebench.sweep({"tasks": "impact", "models": "mean"}, dry_run=True)) == {
        "pending": 1
    }


def test_a_dict_may_hold_paths_and_numpy_values():
    suite = {"tasks": "impact", "data": Path("mine"), "models": "mean", "seeds": np.arange(2)}
    assert [result.seed for result in citebench.sweep(suite).ran] == [0, 1]


@pytest.mark.slow
def test_variants_test_years_digits_and_paths_from_the_suites_folder(tmp_path, monkeypatch):
    Path("suite.toml").write_text(
        'out = "boards"\ndigits = 3\ntasks = "impact"\ndata = "mine"\nhorizon = 2\n'
        '[[runs]]\nmodels = "models.py:Level"\ntest_years = [2015, 2016]\n'
        'variants = {default = {}, "a third" = {level = 0.333333}}\n'
    )
    monkeypatch.chdir("mine")
    ran = citebench.sweep(tmp_path / "suite.toml").ran
    assert [
        (result.years["test"], result.variant, result.table()["prediction"][0]) for result in ran
    ] == [(year, *variant) for year in (2015, 2016) for variant in ((None, 1), ("a third", 0.333))]
    citebench.leaderboard(tmp_path / "boards")
    board = pl.read_csv(tmp_path / "boards/impact/mine/board.csv")
    assert board["model"].to_list().count("models.Level (a third)") == 2
    assert not any(citebench.verify(tmp_path / "boards", [tmp_path / "mine"]).values())


@pytest.mark.parametrize(("jobs", "threads"), [(1, "4"), (2, "2"), (9, "1")])
def test_jobs_share_the_cores(monkeypatch, jobs, threads):
    monkeypatch.setattr("citebench.sweeps.pools.cores", lambda: 4)
    assert sweep('tasks = "impact"\nmodels = "models.py:Level"', jobs=jobs).ran[0].details == {
        "threads": threads
    }


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path):
    from distributed import LocalCluster

    Path("level.txt").write_text("2.5")
    Path("more.txt").write_text("1")
    suite = (
        'tasks = "impact"\ndata = "mine"\nseeds = [0, 1, 2]\n'
        '[[runs]]\nmodels = "trees"\nsettings = {rounds = 9}\n'
        '[[runs]]\nmodels = "models.py:Level"\n[runs.settings]\nfile = "level.txt"\n'
        f'files = ["./more.txt"]\nsignals = "at {tmp_path / "busy"}"\n'
    )
    local_only = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=0, processes=True, **local_only) as cluster,
        ThreadPoolExecutor(1) as caller,
    ):
        workers = []
        for name in "ab":
            # Each has a folder and a cache of its own, and sees none of the suite's files.
            (tmp_path / name).mkdir()
            command = [
                sys.executable,
                "-m",
                "distributed.cli.dask_worker",
                cluster.scheduler_address,
                "--nthreads=1",
                "--no-nanny",
                "--no-dashboard",
                "--host=127.0.0.1",
            ]
            environment = psutil.Process().environ() | {"CITEBENCH_CACHE": str(tmp_path / name)}
            workers.append(
                subprocess.Popen(
                    command, cwd=tmp_path / name, env=environment, stderr=subprocess.DEVNULL
                )
            )
        try:
            cluster.wait_for_workers(2, 60)
            running = caller.submit(sweep, suite, scheduler=cluster.scheduler_address, out="remote")
            while not (running.done() or (Path("busy").exists() and Path("busy").read_text())):
                time.sleep(0.05)
            (victim,) = [
                worker for worker in workers if worker.pid == int(Path("busy").read_text())
            ]
            victim.kill()
            assert sizes(running.result(120)) == {"ran": 6}
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    sweep(suite, threads=1, out="local")
    local, remote = (
        {path.name: result for path, result in stored_results(Path(name)).items()}
        for name in ("local", "remote")
    )
    assert len(remote) == 6
    assert local.keys() == remote.keys()
    assert all(
        local[name].table().equals(remote[name].table())
        and local[name].metrics == remote[name].metrics
        for name in local
    )


def test_a_model_is_skipped_where_it_lacks_its_graph(small, cli):
    store.save(counts_only(small), Path("counts.corpus"))
    Path("suite.toml").write_text('tasks = "sequence"\ndata = "counts.corpus"\nmodels = "gcn"')
    done = cli("sweep suite.toml")
    assert done.code == 0
    assert "Model 'gcn' needs a graph of citations among the papers" in done.out


def test_shards_part_the_suite_and_keep_a_models_runs_together():
    suite = {"tasks": ["impact", "sequence"], "models": ["mean", "median"], "seeds": [0, 1]}
    whole = citebench.sweep(suite, dry_run=True).pending
    parts = [citebench.sweep(suite, dry_run=True, shard=f"{n}/3").pending for n in (1, 2, 3)]
    assert sorted(name for part in parts for name in part) == sorted(whole)
    assert list(map(len, parts)) == [4, 2, 2]


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "a/b"])
def test_a_faulty_shard(shard):
    with pytest.raises(citebench.CitebenchError, match="as in 2/8"):
        citebench.sweep({"tasks": "impact", "models": "mean"}, shard=shard)


def test_no_run_starts_once_the_minutes_are_over():
    assert sizes(citebench.sweep({"tasks": "impact", "models": "mean"}, minutes=0)) == {
        "pending": 1
    }


class TestPruning:
    SUITE: ClassVar = {"tasks": "impact", "models": ["mean", "models.py:Level"]}

    @pytest.fixture
    def replaced(self, monkeypatch):
        """The predictions of a run of `mean` that the suite does not want."""
        monkeypatch.setenv("OMP_NUM_THREADS", "1")  # the model reads it
        for model in ("mean", "median", "models.py:Level"):
            citebench.run("impact", model)
        citebench.run("impact", "models.py:Level", seed=5)
        return Path(citebench.run("impact", "mean", seed=5).predictions)

    def test_it_deletes_only_other_runs_of_the_suites_bundled_models(self, replaced):
        before = set(Path("results").rglob("*.*"))
        citebench.sweep(self.SUITE, prune=True)
        assert before - set(Path("results").rglob("*.*")) == {
            replaced,
            replaced.with_suffix(".json"),
        }

    def test_a_dry_run_only_lists_them(self, replaced):
        summary = citebench.sweep(self.SUITE, prune=True, dry_run=True)
        assert summary.pruned == [replaced.with_suffix(".json")]
        assert replaced.exists()

    def test_nothing_goes_before_its_successor_is_there(self, replaced):
        assert citebench.sweep(self.SUITE | {"seeds": [0, 1]}, prune=True, minutes=0).pruned == []

    def test_results_on_other_data_stay(self, replaced):
        own = citebench.run("impact", "mean", "mine")
        assert citebench.sweep(self.SUITE, prune=True).pruned == [replaced.with_suffix(".json")]
        assert Path(own.predictions).exists()

    def test_an_outside_model_of_the_same_name_stays(self, replaced):
        predict = {"predict": lambda _, query: query.answer(1)}
        outside = citebench.run("impact", type("mean", (citebench.Model,), predict))
        assert Path(outside.predictions).parent == replaced.parent
        assert citebench.sweep(self.SUITE, prune=True).pruned == [replaced.with_suffix(".json")]

    def test_a_users_files_stay(self, replaced):
        files = [replaced.with_name(name) for name in ("notes.json", "copy.json")]
        files.append(replaced.with_suffix(".txt"))
        for file in files:
            file.write_bytes(replaced.with_suffix(".json").read_bytes())
        files[0].write_bytes(b"{}")
        citebench.sweep(self.SUITE, prune=True)
        assert not replaced.exists()
        assert all(file.exists() for file in files)

    @pytest.mark.skipif(os.name != "posix", reason="needs links")
    def test_nothing_goes_through_a_link(self, replaced):
        replaced.parent.symlink_to(replaced.parent.rename("elsewhere").absolute())
        assert citebench.sweep(self.SUITE, prune=True).pruned == []

    def test_a_search_goes_with_the_last_result_that_names_it(self, replaced):
        searches = Path("results/searches/impact")
        searches.mkdir(parents=True)
        for name in ("shared", "alone", "not-run-yet"):
            (searches / f"mean-{name}.json").touch()
        for data, name in (("demo", "shared"), ("mine", "shared"), ("demo", "alone")):
            result = citebench.run("impact", "mean", data, out=None)
            result.model_copy(update={"search": f"mean-{name}.json"}).store(Path("results"))
        citebench.sweep(self.SUITE, prune=True)
        assert {path.stem for path in searches.iterdir()} == {"mean-shared", "mean-not-run-yet"}
