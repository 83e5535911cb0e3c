"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from types import ModuleType

import pytest

import citebench
from tests.corpora import write_folder

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def example(page, language="python"):
    return re.search(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL
    )[1]


def test_the_plugin_example(register, monkeypatch):
    plugin = ModuleType("my_model")
    exec(example("plugins.md"), vars(plugin))
    monkeypatch.setitem(sys.modules, "my_model", plugin)
    register("models", *plugin.register_models())
    assert citebench.run("impact", "scaled").metrics["total"]["spearman"] > 0.2


def test_the_api_example(capsys):
    exec(example("usage.md"), {})
    assert Path(capsys.readouterr().out.split()[1]).is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_suite_example():
    Path("suite.toml").write_text(example("sweeps.md", "toml"))
    summary = citebench.sweep("suite.toml")
    assert (len(summary.ran), summary.failed) == (2 * 2 * 2 + 2 * (2 + 2), {})


def test_the_tutorial(tmp_path):
    """In an environment of its own, which sees this one's packages. A small folder stands in for vispub."""
    venv.create(tmp_path / "env")
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    (packages / "outer.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    )
    write_folder(citebench.simulate(400), tmp_path / "real")
    commands = "".join(
        re.findall(
            r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL
        )
    )
    tools = "".join(
        f'{name}() {{ env/bin/python -m {name} "$@"; }}\n'
        for name in ("citebench", "pip", "pytest")
    )
    script = tools + commands.replace("vispub", "real") + "pytest -q my-model\n"
    done = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True)
    assert (done.returncode, "5 passed, 1 skipped" in done.stdout) == (0, True), (
        done.stdout + done.stderr
    )
    assert "my-model" in Path("results/site/board-impact-on-real.html").read_text(encoding="utf-8")
