"""The verb `plugin new`."""

import re
import tempfile
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from citebench._support.files import require_writable, write_text
from citebench.errors import CitebenchError
from citebench.registry import find, registry

_MODELS = {"corpus": "forecast", "documents": "tracing", "sentiments": "sentiment"}


def new_plugin(name: str, folder: str | Path = ".", *, task: str = "impact") -> Path:
    """Write an installable package with a working model, as `folder/name`."""
    if not re.fullmatch(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*", name, re.IGNORECASE) or len(name) > 50:
        raise CitebenchError(
            f"{name!r} is no name for a model: begin with a letter, then use letters, digits, - and _."
        )
    if any(spec.name == name.lower() for spec in registry().models):
        raise CitebenchError(f"There is a model named {name.lower()!r} already.")
    spec, target = find("task", task, registry().tasks), Path(folder) / name
    if target.exists():
        raise CitebenchError(f"{target} exists already, and is left as it is.")
    require_writable(Path(folder), "the package")
    words = re.split("[-_]", name.lower())
    package = f"citebench_{'_'.join(words)}"
    if find_spec(package):
        raise CitebenchError(
            f"The package {package} is installed already, and would be replaced. Choose another name."
        )
    values = {
        "name": name,
        "task": task,
        "package": package,
        "Class": "".join(map(str.capitalize, words)) + "Model",
    }
    contents = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{package}/__init__.py": "register.py",
        f"{package}/model.py": f"{_MODELS[spec.holds]}.py",
        "tests/test_model.py": "test_model.py",
    }
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        for path, template in contents.items():
            text = (files("citebench.testing") / "templates" / f"{template}.txt").read_text(
                encoding="utf-8"
            )
            write_text(Path(scratch, name, path), Template(text).substitute(values))
        Path(scratch, name).rename(target)
    return target
