"""The model that a user chose, with its settings checked."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any, Literal, get_origin

import numpy as np
import polars as pl

from citebench._support.files import content_hash, digest, imported
from citebench.errors import CitebenchError, ModelError, PredictionsError, blame
from citebench.model import Context, Model, Settings
from citebench.registry import RegisteredModel, load, registry


@dataclass(frozen=True)
class ConfiguredModel:
    """Calls a plugin's code, so that whatever goes wrong there is one message that names the model."""

    spec: RegisteredModel
    model_type: type[Model]
    settings: Settings

    @classmethod
    def of(
        cls, task: str, model: str, settings: Mapping[str, object] | None = None
    ) -> "ConfiguredModel":
        spec = registry().model(task, model)
        found = load(spec)
        if not (
            isinstance(found, type)
            and issubclass(found, Model)
            and issubclass(found.Settings, Settings)
        ):
            raise CitebenchError(
                f"{spec.target} must subclass citebench.Model, and its Settings citebench.Settings."
            )
        return cls(spec, found, found.Settings.parse(settings or {}))

    @property
    def name(self) -> str:
        return self.settings.model_name(self.spec.name)

    def fit(self, training: Any, context: Context) -> Model:
        with self.running("fit"):
            model = self.model_type(self.settings, context)
            model.notes.pretrained = (
                "checkpoint that its plugin does not name" if self.spec.pretrained else None
            )
            model.fit(training)
        return model

    def predict(self, model: Model, query: Any) -> pl.DataFrame:
        with self.running("predict"):
            answer = model.predict(query)
        if not isinstance(answer, pl.DataFrame):
            raise ModelError(
                f"Model {self.name!r} returned {type(answer).__name__}. Return query.answer(predictions)."
            )
        return answer

    def save(self, model: Any, path: Path) -> None:
        with self.running("save"):
            model.save(path)

    def load(self, path: Path, device: str) -> Model:
        """A plugin's own `load` need not know of devices."""
        with self.running("load"):
            opener = getattr(self.model_type, "load")  # noqa: B009
            return (
                opener(path, device) if "device" in signature(opener).parameters else opener(path)
            )

    @contextmanager
    def running(self, method: str) -> Iterator[None]:
        # Whatever a model prints is progress, not a result.
        with (
            redirect_stdout(sys.stderr),
            blame(f"Model {self.name!r} failed in {method}", ModelError),
        ):
            yield

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Within it, a fault in predictions is the model's."""
        try:
            yield
        except (PredictionsError, pl.exceptions.PolarsError) as error:
            raise ModelError(
                f"Model {self.name!r} cannot be scored. {str(error).splitlines()[0]}"
            ) from error

    def named_files(self) -> dict[str, Path]:
        """The files, folders and imported corpora that the user's settings name, by setting."""
        fields, found = type(self.settings).model_fields, {}
        for name, value in self.settings.model_dump(mode="json", exclude_defaults=True).items():
            if (
                value
                and isinstance(value, str)
                and get_origin(fields[name].annotation) is not Literal
            ):
                found[name] = imported().get(value, Path(value))
        return {name: path for name, path in found.items() if content_hash(path)}

    def describe(self) -> dict[str, Any]:
        """The fields of a result that say which model it is."""
        values, files = self.settings.model_dump(mode="json"), self.named_files()
        contents = {
            name: content_hash(files[name]) if name in files else None
            for name, value in values.items()
            if isinstance(value, str)
        }
        for name, value in self.settings.model_dump(mode="json", exclude_defaults=True).items():
            listed = (
                [content_hash(item) for item in value if isinstance(item, str) and "." in item]
                if isinstance(value, list)
                else []
            )
            contents |= {name: digest(listed)} if any(listed) else {}
        return {
            "model_version": self.spec.version,
            "model_kind": self.spec.kind,
            "model_summary": self.spec.summary,
            "configuration": digest([self.spec.version, values, contents]),
            "settings": shareable(values),
            "changed_settings": shareable(
                self.settings.model_dump(mode="json", exclude_defaults=True)
            ),
        }


def shareable(value: Any) -> Any:
    """Plain values for JSON. Records get shared, so a path is cut to its last part."""
    if isinstance(value, dict):
        return {name: shareable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [shareable(item) for item in value]
    if isinstance(value, str | Path):
        return Path(value).name if Path(value).is_absolute() else str(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
