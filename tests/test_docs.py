"""The manual's examples run, and its links lead somewhere."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

import citebench

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def example(page):
    return re.search(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[1]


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
