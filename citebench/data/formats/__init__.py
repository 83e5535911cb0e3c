"""Readers, one for each format of source. Whatever is peculiar to a source is known only here."""
