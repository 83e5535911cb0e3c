"""Models that can be saved and loaded, without pickles."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from polars.exceptions import PolarsError
from safetensors import SafetensorError

from citebench._support.archive import ArchiveFormat
from citebench._support.arguments import check_value, plain
from citebench._support.files import reporting_full_disk, user_path
from citebench.errors import CitebenchError, ModelError
from citebench.kit import migration
from citebench.kit.estimators import read_estimators, write_estimators
from citebench.kit.settings import TrainingSettings
from citebench.kit.state import Learned, learned_types, read_learned, write_learned
from citebench.model import Context, Model, Notes

__all__ = ["SAVED_MODEL", "Learned", "Rule", "SavableModel", "read_estimators", "write_estimators"]

SAVED_MODEL = ArchiveFormat("saved model", "model.json", version=2)
_DAMAGE = (FileNotFoundError, EOFError, PolarsError, SafetensorError)


class SavableModel(Model):
    """A model that is stored as one zip file, with its settings, its notes and what it learned.

    Declare each attribute that `fit` sets and `predict` needs, as in `level: Learned[float]`. It
    may be anything that JSON can hold, a dataclass of such values, an array, a polars table,
    scikit-learn's estimators, or a `citebench.kit.state.Member`, which saves itself.
    """

    def write_state(self, folder: Path) -> None:
        """Write into `folder` whatever `fit` learned beside the `Learned` attributes."""
        if not learned_types(type(self)):
            raise ModelError(
                f"{type(self).__name__} has nothing to save. Declare what it learns as "
                "`name: Learned[type]`, or subclass Rule if it learns nothing."
            )

    def read_state(self, folder: Path) -> None:
        """Take up what `write_state` wrote into `folder`. The `Learned` attributes are set."""

    def save(self, path: str | Path) -> None:
        """Store the fitted model at `path`."""
        path = user_path(check_value("path", path, str | Path))
        with TemporaryDirectory() as name:
            folder = Path(name)
            with reporting_full_disk(folder):
                learned = write_learned(self, folder)
                self.write_state(folder)
            with SAVED_MODEL.writing(path) as archive:
                archive.header["class"] = type(self).__name__
                archive.header.update(
                    settings=self.settings.model_dump(mode="json"),
                    seed=self.context.seed,
                    notes=plain(asdict(self.notes)),
                    learned=learned,
                )
                for file in sorted(folder.rglob("*")):
                    archive.zip.write(file, file.relative_to(folder))

    @classmethod
    def load(cls, path: str | Path, device: str = "auto") -> Self:
        """The model that is stored at `path`, ready to predict on `device`."""
        path = user_path(check_value("path", path, str | Path))
        with SAVED_MODEL.reading(path, *_DAMAGE) as archive, TemporaryDirectory() as name:
            header, folder = archive.header, Path(name)
            if header["class"] != cls.__name__:
                raise CitebenchError(f"{path} holds a {header['class']}, not a {cls.__name__}.")
            with reporting_full_disk(folder):
                archive.zip.extractall(folder)
            if header["format"] == 1:
                header["learned"] = migration.learned_values(header, folder)
                header["settings"] = cls.settings_in_effect(header["settings"])
            model = cls(cls.Settings.parse(header["settings"]), Context(header["seed"], device))
            model.notes = Notes(**header["notes"])
            read_learned(model, folder, header["learned"], device)
            model.read_state(folder)
        return model

    @classmethod
    def settings_in_effect(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that citebench 0.1.0 `stored`, without those that it took and ignored."""
        if issubclass(cls.Settings, TrainingSettings):
            return cls.Settings.in_effect(stored)
        return dict(stored)


class Rule(SavableModel):
    """Learns nothing, so it has nothing to save but its settings."""

    def write_state(self, folder: Path) -> None:
        """Leave the `folder` empty."""
