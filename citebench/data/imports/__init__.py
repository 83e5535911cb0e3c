"""Imports a corpus under a name, from files of any size or from OpenAlex's API."""

from citebench.data.imports.importer import import_data

__all__ = ["import_data"]
