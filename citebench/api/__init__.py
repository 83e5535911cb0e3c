"""The public functions that join several layers: they check arguments, and write files."""
