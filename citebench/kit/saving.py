"""Models that can be saved and loaded, without pickles."""

import json
import tempfile
from abc import abstractmethod
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile, ZipFile

from citebench._support.files import atomic
from citebench.errors import CitebenchError
from citebench.model import Context, Model, Notes

FORMAT = 1
_TRUSTED = ["sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"]


class SavableModel(Model):
    """A model that is stored as one zip file: its settings, and whatever `write_state` writes."""

    @abstractmethod
    def write_state(self, folder: Path) -> None:
        """Write what `fit` learned, as files in an empty folder."""

    @abstractmethod
    def read_state(self, folder: Path) -> None:
        """Take up what `write_state` wrote."""

    def save(self, path: str | Path) -> None:
        """Store the fitted model."""
        header = {
            "format": FORMAT,
            "class": type(self).__name__,
            "settings": self.settings.model_dump(mode="json"),
            "seed": self.context.seed,
            "notes": asdict(self.notes),
        }
        with (
            tempfile.TemporaryDirectory() as folder,
            atomic(Path(path)) as scratch,
            ZipFile(scratch, "w") as archive,
        ):
            self.write_state(Path(folder))
            archive.writestr("model.json", json.dumps(header))
            for file in sorted(Path(folder).iterdir()):
                archive.write(file, file.name)

    @classmethod
    def load(cls, path: str | Path, device: str = "auto") -> Self:
        """Open a stored model, ready to predict."""
        try:
            with ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
                header = json.loads(archive.read("model.json"))
                if header["format"] > FORMAT:
                    raise CitebenchError(
                        f"{path} was saved by a newer citebench. Upgrade to open it."
                    )
                if header["class"] != cls.__name__:
                    raise CitebenchError(f"{path} holds a {header['class']}, not a {cls.__name__}.")
                model = cls(cls.Settings.parse(header["settings"]), Context(header["seed"], device))
                model.notes = Notes(**header["notes"])
                archive.extractall(folder)
                model.read_state(Path(folder))
        except (BadZipFile, KeyError) as error:
            raise CitebenchError(f"{path} is not a saved model: {error}") from error
        return model


class Rule(SavableModel):
    """Learns nothing, so it has nothing to save but its settings."""

    def write_state(self, folder: Path) -> None:
        pass

    def read_state(self, folder: Path) -> None:
        pass


def write_estimators(estimators: object, path: Path) -> None:
    """Store scikit-learn's estimators, and arrays, alone or in lists and dicts."""
    import skops.io  # slow to import, and only saving needs it

    skops.io.dump(estimators, path)


def read_estimators(path: Path) -> Any:
    import skops.io

    return skops.io.load(path, trusted=_TRUSTED)
