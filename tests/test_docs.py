"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from types import ModuleType

import polars as pl
import pytest

import citebench
from citebench.testing.corpora import tables
from tests.corpora import increments, write_folder

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page, language="python"):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def install(register, monkeypatch):
    """Makes source text a module, and registers some kinds of its specs."""

    def add(name, source, *kinds):
        plugin = ModuleType(name)
        exec(source, vars(plugin))
        monkeypatch.setitem(sys.modules, name, plugin)
        for kind in kinds:
            register(kind, *getattr(plugin, f"register_{kind}")())

    return add


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    text = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_plugin_example(install):
    install("my_model", examples("plugins.md")[0], "models")
    assert citebench.run("impact", "scaled").metrics["total"]["spearman"] > 0.2


def test_the_api_example(capsys):
    exec(examples("usage.md")[0], {})
    assert Path(capsys.readouterr().out.split()[1]).is_file()


def test_the_notebook_example(capsys):
    exec(examples("usage.md")[1], {})
    naive = citebench.run("impact", "mean", split="valid")["total"]["male"]
    assert float(capsys.readouterr().out.split()[0]) < naive


@pytest.mark.slow
def test_the_suite_example():
    Path("suite.toml").write_text(examples("sweeps.md", "toml")[0])
    summary = citebench.sweep("suite.toml")
    assert summary.failed == {}
    assert len(summary.ran) == 2 * 2 * 2 + 2 * (2 + 2)


def test_the_tuning_example(capsys):
    exec(examples("tuning.md")[0], {})
    trials, male = capsys.readouterr().out.splitlines()[1].split()
    assert trials == "12"
    assert float(male) < citebench.run("impact", "mean")["total"]["male"]


class TestAnOutsideTaskAndFormat:
    """The example uses public names alone, and its commands reach a board and a forecast."""

    @pytest.fixture(autouse=True)
    def commands(self, install, cli, small):
        install("my_task", examples("plugins.md")[1], "tasks", "formats")
        papers, citations = tables(small)
        lines = (
            " ".join([paper, str(year), *citations.filter(citing=paper)["cited"]])
            for paper, year in papers.select("id", "year").rows()
        )
        Path("papers.txt").write_text("\n".join(lines))
        for line in examples("plugins.md", "sh")[0].splitlines():
            done = cli(line.removeprefix("citebench "))
            assert done.code == 0, done.err

    def test_the_board_is_ranked_by_its_metric(self, small):
        (query,) = citebench.task("plain-counts", "mine").queries
        truth, last_years = increments(small, query), query.corpus.citation_counts(query.year - 4)
        board = pl.read_csv("results/plain-counts/mine/board.csv")
        row = board.row(by_predicate=pl.col("model") == "persistence", named=True)
        assert row["miss"] == pytest.approx(abs(last_years - truth).mean(), abs=1e-6)
        assert row["low"] < row["miss"] < row["high"]
        assert board["miss"].is_sorted()

    def test_the_forecast_repeats_the_last_years(self, small):
        forecast = pl.read_csv("forecast.csv").filter(pl.col("year") <= 2019).sort("id")
        last_years = small.cut(2019).citation_counts(2015)
        assert forecast["likely_2020_2024"].to_list() == last_years.tolist()


@pytest.mark.slow
class TestTheTemporalNetwork:
    MODEL = "temporal.py:Temporal"

    @pytest.fixture(autouse=True)
    def file(self):
        Path("temporal.py").write_text(examples("tutorial.md")[0])

    def test_it_has_at_most_forty_lines(self):
        assert len(Path("temporal.py").read_text().splitlines()) <= 40

    def test_it_learns(self):
        learned, naive = (
            citebench.run("impact", model, split="valid")["total"]["male"]
            for model in (self.MODEL, "persistence")
        )
        assert learned < naive

    def test_it_resumes_to_the_same_predictions(self, small, monkeypatch):
        def interrupt(run, step, values):
            if step >= 10:
                raise KeyboardInterrupt

        arguments = {"settings": {"max_steps": 20}, "out": None}
        unbroken = citebench.run("impact", self.MODEL, small, **arguments)
        monkeypatch.setattr("citebench.kit.training.CHECKPOINT_SECONDS", 0)
        with pytest.raises(KeyboardInterrupt):
            citebench.run("impact", self.MODEL, small, tracker=interrupt, **arguments)
        resumed = citebench.run("impact", self.MODEL, small, **arguments)
        assert resumed.details["resumed_at_step"] > 0
        assert resumed.table().equals(unbroken.table())

    def test_tensorboard_gets_its_curves(self, small):
        from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

        tracker = f"{ROOT}/examples/tensorboard_tracker.py:track"
        result = citebench.run(
            "impact", self.MODEL, small, settings={"max_steps": 5}, tracker=tracker
        )
        events = EventAccumulator(f"runs/impact/corpus/temporal.Temporal/{result.key}").Reload()
        logged = {event.step: event.value for event in events.Scalars("train_loss")}
        assert len(logged) == 5
        assert logged == pytest.approx(dict(result.curves["train_loss"]))


@pytest.mark.slow
@pytest.mark.downloads
@pytest.mark.skipif(sys.platform == "win32", reason="its commands are for a POSIX shell")
def test_the_tutorial(tmp_path):
    """In an environment that sees this one's packages. A small folder stands in for vispub."""
    venv.create(tmp_path / "env")
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    outer = sysconfig.get_path("purelib")
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({outer!r})")
    write_folder(citebench.simulate(400), tmp_path / "real")
    Path("temporal.py").write_text(examples("tutorial.md")[0])
    tools = [
        f'{name}() {{ env/bin/python -m {name} "$@"; }}\n'
        for name in ("citebench", "pip", "pytest")
    ]
    commands = "".join(examples("tutorial.md", "sh")).replace("vispub", "real")
    script = "".join([*tools, commands, "pytest -q my-model\n"])
    done = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "7 passed, 1 skipped" in done.stdout
    assert "my-model" in Path("results/site/board-impact-on-real.html").read_text(encoding="utf-8")
