"""The fitted models behind a forecast, as one zip file without pickles."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from citebench._support.files import atomic
from citebench.errors import CitebenchError
from citebench.model import Context, Model
from citebench.registry import find, registry
from citebench.runs.configured import ConfiguredModel
from citebench.runs.runner import workdir

FORMAT = 1


@dataclass
class Fitted:
    """`facts` holds what else was learned beside the model."""

    choice: ConfiguredModel
    model: Model
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass
class SavedForecaster:
    """Models by their role. `facts` has the task, the model's name and settings, and the backtest."""

    seed: int
    device: str
    facts: dict[str, Any]
    models: dict[str, Fitted] = field(default_factory=dict)

    def fit(self, choice: ConfiguredModel, training: Any, identity: object) -> Fitted:
        """Fit a model, resuming an interrupted fit of the same `identity`."""
        with workdir(
            [identity, choice.name, choice.describe()["configuration"], self.seed, self.device]
        ) as folder:
            return Fitted(choice, choice.fit(training, Context(self.seed, self.device, folder)))

    def get(self, role: str, make: Callable[[], Fitted]) -> Fitted:
        if role not in self.models:
            self.models[role] = make()
        return self.models[role]

    def save(self, path: Path) -> None:
        entries = []
        with (
            atomic(path) as scratch,
            ZipFile(scratch, "w") as archive,
            tempfile.TemporaryDirectory() as folder,
        ):
            for number, (role, fitted) in enumerate(self.models.items()):
                spec = fitted.choice.spec
                fitted.choice.save(fitted.model, file := Path(folder, f"{number}.model"))
                archive.write(file, file.name)
                settings = fitted.choice.settings.model_dump(mode="json", exclude_defaults=True)
                entries.append(
                    {
                        "role": role,
                        "task": spec.task,
                        "model": spec.name,
                        "version": spec.version,
                        "settings": settings,
                        "facts": fitted.facts,
                    }
                )
            archive.writestr(
                "forecaster.json",
                json.dumps(
                    {"format": FORMAT, "seed": self.seed, "facts": self.facts, "models": entries}
                ),
            )

    @classmethod
    def load(cls, path: Path, device: str, model_file: str | None) -> "SavedForecaster":
        """A stored file never chooses code to run, so a model from a Python file is named again, as `model_file`."""
        try:
            with ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
                header = json.loads(archive.read("forecaster.json"))
                if header["format"] > FORMAT:
                    raise CitebenchError(
                        f"{path} was saved by a newer citebench. Upgrade to open it."
                    )
                shelf = cls(header["seed"], device, header["facts"])
                for number, entry in enumerate(header["models"]):
                    name = (
                        model_file
                        if model_file and entry["model"] == shelf.facts["model"]
                        else find("model", entry["model"], registry().models).name
                    )
                    choice = ConfiguredModel.of(entry["task"], name, entry["settings"])
                    if choice.spec.version != entry["version"]:
                        raise CitebenchError(
                            f"{path} holds version {entry['version']} of {entry['model']!r}, "
                            f"but version {choice.spec.version} is installed."
                        )
                    model = choice.load(Path(archive.extract(f"{number}.model", folder)), device)
                    shelf.models[entry["role"]] = Fitted(choice, model, entry["facts"])
        except (BadZipFile, KeyError, TypeError, ValueError) as error:
            raise CitebenchError(
                f"{path} was not written by `citebench predict --save`: {error}"
            ) from error
        return shelf
