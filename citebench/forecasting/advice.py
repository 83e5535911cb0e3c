"""The next step for a corpus that gives no forecast."""

from pathlib import Path

from citebench._support.files import user_path
from citebench.data.corpus import Corpus, store
from citebench.data.formats.advice import lookup_advice


def for_no_citations(data: object) -> str:
    """How to get yearly counts for the `data`, as the user named it."""
    if isinstance(data, str | Path):
        path = user_path(data)
        if path.exists() and path.suffix != store.SUFFIX:
            return lookup_advice([path])
    return "To fetch the papers' yearly citations from OpenAlex, import them with --lookup."


def for_no_backtest(corpus: Corpus, data: object) -> str:
    """What to do if no horizon can be backtested on the `corpus` of the `data`."""
    if corpus.counted:
        return "Add earlier papers and years, or --load a forecaster of a larger corpus."
    return f"Export more papers and years, or count all their citations. {for_no_citations(data)}"
