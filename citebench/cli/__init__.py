"""The command line: thin commands over the Python API, which each imports only when it runs."""

import logging
import sys

from citebench.cli.app import app
from citebench.errors import CitebenchError


def main() -> None:
    """Run a command. A mistake ends with one message and exit code 2, Ctrl-C with 130."""
    log = logging.getLogger("citebench")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="citebench")
    except (CitebenchError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(2)
