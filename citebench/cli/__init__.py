"""The command line: thin commands that import the Python API only when they run."""

import logging
import sys

from citebench.cli.app import app
from citebench.errors import MISTAKE, CitebenchError


def main() -> None:
    """Run a command. A mistake ends with one message and exit code 2, Ctrl-C with 130."""
    log = logging.getLogger("citebench")
    log.handlers = [logging.StreamHandler()]
    log.propagate = False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="citebench")
    except (CitebenchError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(MISTAKE)
