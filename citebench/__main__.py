"""Lets `python -m citebench` stand for the command."""

from citebench.cli import main

main()
