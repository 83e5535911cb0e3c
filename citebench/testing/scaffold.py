"""The verb `plugin new`."""

import re
import tempfile
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from citebench._support.arguments import checked
from citebench._support.files import require_writable, user_path, write_text
from citebench.errors import CitebenchError
from citebench.registry import DEFAULT_TASK, registry

_MODEL_TEMPLATES = {"corpus": "forecast", "documents": "tracing", "sentiments": "sentiment"}
_MODEL_NAME = re.compile(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*", re.IGNORECASE)
_LONGEST_NAME = 50


@checked
def new_plugin(name: str, folder: str | Path = ".", *, task: str = DEFAULT_TASK) -> Path:
    """Write an installable package with a working model, and return its folder.

    Parameters
    ----------
    name
        Of the model, and of the new folder.
    folder
        Where the new folder goes.
    task
        The task that the model does.
    """
    words = re.split("[-_]", name.lower())
    package = f"citebench_{'_'.join(words)}"
    target = user_path(folder) / name
    _require_unused(name, package, target)
    class_name = "".join(map(str.capitalize, words)) + "Model"
    values = {"name": name, "task": task, "package": package, "Class": class_name}
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{package}/__init__.py": "register.py",
        f"{package}/model.py": f"{_MODEL_TEMPLATES[registry().task(task).holds]}.py",
        "tests/test_model.py": "test_model.py",
    }
    require_writable(target.parent, "the package")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        for path, template in templates.items():
            text = (files(__package__) / "templates" / f"{template}.txt").read_text("utf-8")
            write_text(Path(scratch, name, path), Template(text).substitute(values))
        Path(scratch, name).rename(target)
    return target


def _require_unused(name: str, package: str, target: Path) -> None:
    if len(name) > _LONGEST_NAME or not _MODEL_NAME.fullmatch(name):
        raise CitebenchError(
            f"{name!r} is no name for a model: "
            "begin with a letter, then use letters, digits, - and _."
        )
    if any(spec.name == name.lower() for spec in registry().models):
        raise CitebenchError(f"There is a model named {name.lower()!r} already.")
    if target.exists():
        raise CitebenchError(f"{target} exists already, and is left as it is.")
    if find_spec(package):
        raise CitebenchError(
            f"The package {package} is installed already, and would be replaced. "
            "Choose another name."
        )
