import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import citebench
from citebench.runs.record import stored_results
from tests.corpora import write_folder

MODELS = """
import os, time
from pathlib import Path
import citebench

class Level(citebench.Model):
    class Settings(citebench.Settings):
        level: float = 1
        file: str = ""
        signals: str = ""

    def predict(self, query):
        settings = self.settings
        if settings.signals and self.context.seed == 1:
            marker = Path(settings.signals.removeprefix("at "))
            if not marker.exists():
                marker.write_text(str(os.getppid()))
                time.sleep(60)
        self.notes.details["threads"] = os.environ["OMP_NUM_THREADS"]
        return query.answer(float(Path(settings.file).read_text()) if settings.file else settings.level)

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
    return len(summary.ran), len(summary.current), len(summary.failed)


def test_it_reruns_only_what_changed():
    suite = 'tasks = ["impact", "cold-start"]\ndata = "mine"\nmodels = ["persistence", "models.py:Level"]\nseeds = [0, 1]\n'
    assert (len(sweep(suite, dry_run=True).pending), Path("results").exists()) == (6, False)
    assert sizes(sweep(suite)) == (6, 0, 0)
    again = sweep(suite)
    assert sizes(again) == (0, 6, 0)
    assert (
        again.current[0].predictions == citebench.run("impact", "persistence", "mine").predictions
    )
    Path(again.current[0].predictions).write_text("damaged")
    Path("models.py").write_text(MODELS + "# another version\n")
    assert sizes(sweep(suite)) == (5, 1, 0)
    with Path("mine/citations.csv").open("a") as file:
        file.write("p0000100,p0000099\n")
    assert len(sweep(suite, dry_run=True).pending) == 6


def test_it_survives_failures_and_says_so(cli):
    Path("suite.toml").write_text(
        'tasks = "impact"\ndata = ["mine", "absent"]\nmodels = ["models.py:Dies", "models.py:Raises", "mean"]\n'
    )
    done = cli("sweep suite.toml")
    assert (done.code, done.out.splitlines()[-1]) == (1, "1 ran, 0 current and skipped, 5 failed.")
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
    assert (sorted(result.settings["level"] for result in trials), best < 500) == (levels, True)
    assert sorted((result.seed, result.settings["level"], result.trials) for result in tested) == [
        (3, best, 3),
        (4, best, 3),
    ]


def test_a_grid_with_a_failed_trial_does_not_meet_the_test():
    Path("one.txt").write_text("1")
    summary = sweep(
        'tasks = "impact"\nmodels = "models.py:Level"\ngrid = {file = ["one.txt", "absent", "gone"]}'
    )
    assert (sizes(summary), summary.ran[0].split) == ((1, 0, 2), "valid")


def test_ctrl_c_starts_no_further_run():
    Path("suite.toml").write_text(
        'tasks = "impact"\nmodels = "models.py:Level"\nseeds = 1\n'
        'variants = {a = {signals = "at a"}, b = {signals = "at b"}}'
    )
    with subprocess.Popen(
        [sys.executable, "-m", "citebench", "sweep", "suite.toml"], start_new_session=True
    ) as running:
        while running.poll() is None and not Path("a").exists():
            time.sleep(0.05)
        os.killpg(running.pid, signal.SIGINT)
    assert (running.returncode, Path("b").exists()) == (130, False)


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
    assert (
        citebench.leaderboard(tmp_path / "boards")[1].read_text().count("| models.Level (a third) ")
        == 2
    )
    assert not any(citebench.verify(tmp_path / "boards", [tmp_path / "mine"]).values())


@pytest.mark.parametrize(("jobs", "threads"), [(1, "4"), (2, "2"), (9, "1")])
def test_jobs_share_the_cores(monkeypatch, jobs, threads):
    monkeypatch.setattr("citebench.sweeps.runner.cores", lambda: 4)
    assert sweep('tasks = "impact"\nmodels = "models.py:Level"', jobs=jobs).ran[0].details == {
        "threads": threads
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tasks = [", "not valid TOML"),
        ('tasks = "impact"\nmodel = "mean"', "model: there is no such key"),
        ('tasks = "impact"\nmodels = "mean"\n[[runs]]\nseeds = ["x"]', "runs 1 seeds 1"),
        ('tasks = "impact"', "without `tasks`, `data` or `models`"),
        ('tasks = "impact"\nmodels = ["mean", "ba-cite"]', "'ba-cite' fits none of the tasks"),
        (
            'tasks = "impact"\nmodels = "mean"\n[grid]\n'
            + "".join(f"a{n} = [1, 2]\n" for n in range(40)),
            "more than 100,000 runs",
        ),
    ],
)
def test_a_faulty_suite(cli, text, message):
    Path("suite.toml").write_text(text)
    done = cli("sweep suite.toml")
    assert (done.code, message in done.err) == (2, True)


def test_the_official_suite_spans_every_model():
    from citebench.sweeps.suite import read_suite

    cells = read_suite(Path(__file__).parents[2] / "leaderboards/suite.toml")[1]
    assert {
        (spec.task, spec.name) for spec in citebench.list().models if spec.name != "scibert"
    } <= {(cell.task, cell.model) for cell in cells}


def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path):
    from distributed import LocalCluster

    Path("level.txt").write_text("2.5")
    suite = (
        'tasks = "impact"\ndata = "mine"\nseeds = [0, 1, 2]\n[[runs]]\nmodels = "trees"\nsettings = {rounds = 9}\n'
        f'[[runs]]\nmodels = "models.py:Level"\nsettings = {{file = "level.txt", signals = "at {tmp_path / "busy"}"}}\n'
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
            assert sizes(running.result(120)) == (6, 0, 0)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    sweep(suite, threads=1, out="local")
    local, remote = (
        {path.name: result for path, result in stored_results(Path(name)).items()}
        for name in ("local", "remote")
    )
    assert (len(remote), local.keys()) == (6, remote.keys())
    assert all(
        local[name].table().equals(remote[name].table())
        and local[name].metrics == remote[name].metrics
        for name in local
    )
