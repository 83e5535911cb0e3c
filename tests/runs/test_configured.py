"""What makes two runs the same."""

import importlib
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Literal

import pytest

import citebench
from citebench.runs.configured import ConfiguredModel

MODEL = """
import citebench
import neighbour
from mine.layers import LEVEL

class Net(citebench.Model):
    def fit(self, training):
        checkpoint = self.context.workdir / "weights"
        if not checkpoint.exists():
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            checkpoint.write_text(str(LEVEL))
        self.level = float(checkpoint.read_text())

    def predict(self, query):
        return query.answer(self.level / neighbour.DIVISOR)
"""


@pytest.fixture
def package(tmp_path, monkeypatch, register):
    """An outside plugin, `mine`. Calling the fixture edits a file, as between two commands."""

    def edit(name, text):
        (tmp_path / "code" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "code" / name).write_text(text)
        forget()

    def forget():
        for module in ("mine", "mine.model", "mine.layers", "neighbour"):
            sys.modules.pop(module, None)

    edit("mine/__init__.py", "")
    edit("mine/model.py", MODEL)
    edit("mine/layers.py", "LEVEL = 1")
    edit("neighbour.py", "DIVISOR = 1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path / "code")
    register("models", citebench.ModelSpec("mine", "mine.model:Net", task="impact"))
    yield edit
    forget()


def configuration(model, **settings):
    return ConfiguredModel.of("impact", model, settings).configuration


@pytest.mark.parametrize("model", ["mine", "code/mine/model.py:Net"])
@pytest.mark.parametrize("edited", ["mine/model.py", "mine/layers.py", "neighbour.py"])
def test_an_edit_to_any_of_its_modules_makes_another_program(package, model, edited):
    before = configuration(model)
    package(edited, Path("code", edited).read_text() + "\n# edited")
    assert configuration(model) != before


@pytest.mark.parametrize("added", ["other.py", "mine/notes.txt", "mine/.backup/model.py"])
def test_other_files_do_not(package, added):
    before = configuration("mine")
    package(added, "anything")
    assert configuration("mine") == before


def test_mended_code_does_not_resume_the_old_weights(package, small):
    package("neighbour.py", "DIVISOR = 0")
    with pytest.raises(citebench.ModelError, match="ZeroDivisionError"):
        citebench.run("impact", "mine", small)
    package("mine/layers.py", "LEVEL = 5")
    package("neighbour.py", "DIVISOR = 1")
    assert citebench.run("impact", "mine", small).fitted.level == 5


def test_a_bundled_models_checkpoints_follow_our_own_code(monkeypatch):
    before = ConfiguredModel.of("impact", "mean")
    keys = before.configuration, before.resume_key
    monkeypatch.setattr("citebench.runs.configured._core_hash", lambda: "edited")
    after = ConfiguredModel.of("impact", "mean")
    assert after.configuration == keys[0]
    assert after.resume_key != keys[1]


@pytest.mark.slow
def test_the_mended_network_of_the_mirror(mirror, register, monkeypatch, tmp_path):
    buggy = (mirror / "cases/faults/mynet_buggy.py").read_text()
    mended = buggy.replace("+ part.log_labels", "- part.log_labels").replace("predcit", "predict")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    register("models", citebench.ModelSpec("mynet", "mynet:Net", task="impact"))
    Path("mynet.py").write_text(buggy)
    with pytest.raises(citebench.ModelError, match="predcit"):
        citebench.run("impact", "mynet")
    Path("mynet.py").write_text(mended)
    del sys.modules["mynet"]
    assert citebench.run("impact", "mynet")["total"]["male"] == pytest.approx(0.6601, abs=2e-4)


class Reads(citebench.Model):
    class Settings(citebench.Settings):
        file: str = ""
        files: tuple[str, ...] = ()
        mode: Literal["fast", "slow"] = "fast"

    def predict(self, query):
        return query.answer(0)


@pytest.mark.parametrize("settings", [{"file": "a/w"}, {"files": "a/w,b"}, {"file": "a"}])
def test_a_named_files_content_counts(settings):
    Path("a").mkdir()
    Path("a/w").write_text("1")
    before = configuration(Reads, **settings)
    Path("a/w").write_text("2")
    assert configuration(Reads, **settings) != before


def test_its_place_does_not(home):
    for place in (Path("w"), home / "w"):
        place.write_text("1")
    assert configuration(Reads, file="~/w") == configuration(Reads, file="w")


def test_a_word_is_no_folder():
    before = configuration(Reads, mode="slow", files="slow")
    Path("slow").mkdir()
    assert configuration(Reads, mode="slow", files="slow") == before


def test_a_new_setting_outdates_nothing(monkeypatch):
    before = ConfiguredModel.of("impact", "trees", {"rounds": 3})

    class Grown(before.model_type.Settings):
        another: int = 1

    monkeypatch.setattr(before.model_type, "Settings", Grown)
    assert configuration("trees", rounds=3) == before.configuration
    assert configuration("trees", rounds=3, another=2) != before.configuration


CELL = textwrap.dedent("""
    import functools, numpy, citebench
    from sklearn.linear_model import Ridge
    REGRESSION = Ridge(alpha=4)
    CENTRE = numpy.mean
    log = []

    def scaled(by):
        return lambda inner: functools.wraps(inner)(lambda *arguments: by * inner(*arguments))

    @scaled(6)
    def size(query):
        return CENTRE([REGRESSION.alpha, query.year])

    WORDS = {"a", "b", "c"}
    WEIGHTS = numpy.array([1, 2])

    @functools.cache
    def level():
        return len(WORDS) * WEIGHTS.sum() * 10

    def make(factor):
        class Net(citebench.Model):
            class Settings(citebench.Settings):
                rate: float = 0.5

            @property
            def offset(self):
                return 100

            def predict(self, query):
                log.append(self.context.seed + size(query))
                return query.answer([factor * level() + self.offset for _ in query.rows])

        return Net

    Net = make(20)
""")


def defined_in_a_notebook(cell):
    namespace = {"__name__": "__main__"}
    exec(cell, namespace)
    return namespace["Net"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"c"', '"d"'),
        ("[1, 2]", "[1, 3]"),
        ("* 10", "* 11"),
        ("0.5", "0.6"),
        ("100", "101"),
        ("make(20)", "make(21)"),
        ("alpha=4", "alpha=5"),
        ("numpy.mean", "numpy.median"),
        ("scaled(6)", "scaled(7)"),
        ("level() +", "level() -"),
    ],
)
def test_an_edit_in_a_notebook_makes_another_program(old, new):
    edited = defined_in_a_notebook(CELL.replace(old, new))
    assert configuration(edited) != configuration(defined_in_a_notebook(CELL))


def test_the_seeds_of_a_notebooks_loop_share_a_row(small):
    namespace = {"__name__": "__main__", "small": small}
    loop = "for seed in range(3): ran.append(citebench.run('impact', Net, small, seed=seed))"
    exec(f"{CELL}\nran = []\n{loop}", namespace)
    assert namespace["log"] != []
    assert len({result.configuration for result in namespace["ran"]}) == 1


def test_a_module_that_a_method_imports_counts(package):
    cell = CELL.replace("return 100", "import neighbour; return neighbour.DIVISOR")
    before = configuration(defined_in_a_notebook(cell))
    package("neighbour.py", "DIVISOR = 2")
    assert configuration(defined_in_a_notebook(cell)) != before


def test_an_edit_counts_once_its_module_is_reloaded(package):
    before = configuration("mine")
    Path("code/neighbour.py").write_text("DIVISOR = 20")
    assert configuration("mine") == before
    importlib.reload(sys.modules["neighbour"])
    assert configuration("mine") != before


@pytest.mark.slow
def test_an_unedited_class_is_the_same_program_in_another_process():
    ending = "print(citebench.run('impact', Net, out=None).configuration)"
    done = subprocess.run([sys.executable, "-c", CELL + ending], capture_output=True, text=True)
    assert done.stdout.strip() == configuration(defined_in_a_notebook(CELL))
