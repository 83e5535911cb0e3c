"""The files of the named data sets: their addresses and hashes."""

import json
from importlib.resources import files

from citebench.hooks import RemoteFile


def _listed(name: str) -> list[RemoteFile]:
    entries = json.loads(
        (files("citebench.data.datasets") / "manifests" / f"{name}.json").read_bytes()
    )
    return [RemoteFile(**entry) for entry in entries]


def vispub() -> list[RemoteFile]:
    return _listed("vispub")


def hepth() -> list[RemoteFile]:
    return _listed("hepth")


def arxiv() -> list[RemoteFile]:
    return _listed("arxiv")


def arxiv_1996() -> list[RemoteFile]:
    return [file for file in arxiv() if file.name <= "pscp-1996.csv"]


def pst() -> list[RemoteFile]:
    return _listed("pst")


def athar_context() -> list[RemoteFile]:
    return _listed("athar-context")


def athar_sentiment() -> list[RemoteFile]:
    return _listed("athar-sentiment")
