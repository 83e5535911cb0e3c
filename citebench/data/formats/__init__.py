"""Readers: one function per source format, from a folder of files to a `Corpus`."""
