"""The base of networks whose inputs include frozen text vectors."""

from pathlib import Path

import numpy as np
from pydantic import Field

from citebench.data.corpus import Corpus, Floats
from citebench.kit.neural import Inputs, NeuralModel, NeuralSettings, Source
from citebench.kit.text import TFIDF, create_encoder, load_encoder, principal_axes
from citebench.tasks import Examples


class TextSettings(NeuralSettings):
    """`text_width` keeps only the vectors' main directions: a small corpus lets a network memorise the rest."""

    text: str = Field("auto", min_length=1)
    text_width: int | None = Field(8, ge=1)
    width: int = Field(32, ge=1)


class TextModel(NeuralModel[Source, Inputs]):
    """Chooses its encoder and the vectors' directions on the latest training cut."""

    settings: TextSettings
    text_width: int

    @property
    def width(self) -> int:
        return self.settings.width

    @property
    def reads_text(self) -> bool:
        """False if the settings leave the text out; the vectors then have no columns."""
        return True

    def prepare(self, cuts: list[Examples]) -> None:
        self.text_width, self.notes.pretrained = 0, None
        if self.reads_text:
            self.encoder = create_encoder(self.settings.text, cuts[0].corpus, str(self.device))
            self._basis = principal_axes(
                self.encoder.vectors(cuts[0].corpus), self.settings.text_width
            )
            self.text_width = self._basis.shape[1]
            self.notes.pretrained = None if self.encoder.name == TFIDF else self.encoder.name
            self.notes.details["text"] = self.encoder.name

    def text_vectors(self, corpus: Corpus) -> Floats:
        """A row of `text_width` numbers for each paper."""
        return (
            self.encoder.vectors(corpus) @ self._basis
            if self.reads_text
            else np.zeros((len(corpus), 0), np.float32)
        )

    def shortfalls(self) -> list[str]:
        narrowed = self.settings.PAPER and self.reads_text and self.text_width < len(self._basis)
        return super().shortfalls() + (
            [f"text_width {self.text_width} of {len(self._basis)}"] if narrowed else []
        )

    def write_state(self, folder: Path) -> None:
        if self.reads_text:
            self.encoder.save(folder / "text.safetensors")
            np.save(folder / "text_basis.npy", self._basis)
        super().write_state(folder)

    def read_state(self, folder: Path) -> None:
        self.text_width = 0
        if self.reads_text:
            self.encoder = load_encoder(folder / "text.safetensors", str(self.device))
            self._basis = np.load(folder / "text_basis.npy")
            self.text_width = self._basis.shape[1]
        super().read_state(folder)
