"""How well references are resolved without DOIs: `python benchmarks/hidden_dois.py FILE...`.

The files are one export of Web of Science. docs/exports.md describes the figures.
"""

import sys
from pathlib import Path

import polars as pl

from citebench.data.formats.batch import Reading
from citebench.data.formats.vendors.collection import Collection
from citebench.data.formats.vendors.copies import with_papers
from citebench.data.formats.vendors.resolver import Resolver
from citebench.data.formats.vendors.sources import open_export

DOIS = r"(,? DOI .*)"


def links(citing, cited):
    return {pair for pair in zip(citing, cited, strict=True) if pair[1] not in (None, pair[0])}


def measure(paths):
    collection = Collection([open_export(path, Reading()) for path in paths])
    records = with_papers(collection.keys())
    lists = pl.concat(table["references"] for _, table in collection.tables())
    citing, texts = pl.DataFrame([records["paper"], lists]).explode("references").drop_nulls()
    dois = texts.str.extract(DOIS)
    true = links(citing, Resolver(records).resolve(dois.fill_null(""), citing))
    blind = Resolver(records.with_columns(doi=pl.lit(None, pl.String)))
    cited = blind.resolve(texts.str.replace(DOIS, ""), citing)
    can_be_checked = dois.is_not_null() & records["doi"].gather(cited).is_not_null()
    checked = links(citing.filter(can_be_checked), cited.filter(can_be_checked))
    found = len(true & links(citing, cited)) / len(true)
    right = len(true & checked) / len(checked)
    return f"| {records.height:,} | {len(true):,} | {found:.1%} | {right:.1%} |\n"


if __name__ == "__main__":
    sys.stdout.write(measure([Path(name) for name in sys.argv[1:]]))
