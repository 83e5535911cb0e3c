"""citebench: a benchmark suite for citation research.

`__init__.pyi` lists the public names. Each is imported on first use, so that the command line and
plugin discovery stay quick.
"""

import lazy_loader

from citebench.registry import Registry as _Registry
from citebench.registry import registry as _registry

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


# It is not in `__all__`, so that `from citebench import *` keeps the built-in.
def list() -> _Registry:
    """The installed tasks, models, data sets and formats."""
    return _registry()
