"""The command line: thin commands that import the Python API only when they run."""

import atexit
import gc
import logging
import sys

from citebench.cli.app import app
from citebench.errors import MISTAKE, CitebenchError

# Python looks for cycles after every 700 new objects, and importing torch makes a million.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    """Run a command. A mistake ends with one message and exit code 2, Ctrl-C with 130."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or else the exit searches them all once more
    log = logging.getLogger("citebench")
    log.handlers = [logging.StreamHandler()]
    log.propagate = False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="citebench")
    except (CitebenchError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(MISTAKE)
