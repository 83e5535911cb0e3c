"""Plugins import only the public API and the kit, and the core imports no plugin."""

from pathlib import Path

import grimp
import pytest

PLUGINS = sorted(
    path.parent.name for path in Path(__file__).parents[1].glob("plugins/*/__init__.py")
)


@pytest.fixture(scope="module")
def imported_by():
    """Gives the modules of the project, outside a package, that the package imports."""
    graph = grimp.build_graph("citebench", *PLUGINS, cache_dir=None)

    def find(package):
        own = {package, *graph.find_descendants(package)}
        return {
            name for module in own for name in graph.find_modules_directly_imported_by(module)
        } - own

    return find


@pytest.mark.parametrize("plugin", PLUGINS)
def test_a_plugin_imports_only_the_public_api_and_the_kit(imported_by, plugin):
    assert {name for name in imported_by(plugin) if not name.startswith("citebench.kit")} == {
        "citebench"
    }


def test_the_core_imports_no_plugin(imported_by):
    assert imported_by("citebench") == set()
