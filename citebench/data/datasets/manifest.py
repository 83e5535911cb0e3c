"""The files of the named data sets: their addresses and hashes."""

import json
from importlib.resources import files

from citebench.hooks import RemoteFile


def _listed(name: str) -> list[RemoteFile]:
    manifest = files("citebench.data.datasets") / "manifests" / f"{name}.json"
    entries = json.loads(manifest.read_bytes())
    return [RemoteFile(**entry) for entry in entries]


def vispub() -> list[RemoteFile]:
    """The files of `vispub`."""
    return _listed("vispub")


def hepth() -> list[RemoteFile]:
    """The files of `hepth`."""
    return _listed("hepth")


def arxiv() -> list[RemoteFile]:
    """The files of `arxiv`."""
    return _listed("arxiv")


def arxiv_1996() -> list[RemoteFile]:
    """The files of `arxiv-1996`."""
    return [file for file in arxiv() if file.name <= "pscp-1996.csv"]


def infosys() -> list[RemoteFile]:
    """The files of `infosys`."""
    return _listed("infosys")


def arxiv_cs() -> list[RemoteFile]:
    """The files of `arxiv-cs`."""
    return _listed("arxiv-cs")


def gwas() -> list[RemoteFile]:
    """The files of `gwas`."""
    return _listed("gwas")


def finance() -> list[RemoteFile]:
    """The files of `finance`."""
    return _listed("finance")


def pst() -> list[RemoteFile]:
    """The files of `pst`."""
    return _listed("pst")


def athar_context() -> list[RemoteFile]:
    """The files of `athar-context`."""
    return _listed("athar-context")


def athar_sentiment() -> list[RemoteFile]:
    """The files of `athar-sentiment`."""
    return _listed("athar-sentiment")
