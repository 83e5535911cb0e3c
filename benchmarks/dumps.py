"""Files of the size and shape of AMiner's."""

import numpy as np
import polars as pl

_AT_ONCE = 100_000


def write_aminer(path, records):
    """JSON Lines, each with an abstract of about 1,000 characters, 3 authors and 10 references."""
    rng = np.random.default_rng(0)
    words = np.array(
        ["".join(rng.choice(list("etaoinshrdlucmé"), rng.integers(3, 11))) for _ in range(5000)]
    )
    phrases = pl.Series([" ".join(rng.choice(words, 10)) for _ in range(50_000)])

    def name(numbers):
        return pl.lit("53e99784b760") + pl.lit(pl.Series(numbers)).cast(pl.String).str.zfill(12)

    def text(size, count):
        return pl.concat_str(
            [pl.lit(phrases.gather(rng.integers(len(phrases), size=size))) for _ in range(count)],
            separator=" ",
        )

    with path.open("wb") as file:
        for start in range(0, records, _AT_ONCE):
            size = min(_AT_ONCE, records - start)
            authors = [
                pl.struct(
                    id=name(rng.integers(records // 2, size=size)),
                    name=text(size, 1).str.head(14),
                    org=text(size, 1).str.head(40),
                )
                for _ in range(3)
            ]
            pl.select(
                id=name(np.arange(start, start + size)),
                title=text(size, 1),
                abstract=text(size, 13),
                year=pl.Series(rng.integers(1990, 2021, size)),
                authors=pl.concat_list(authors),
                keywords=text(size, 1).str.split(" ").list.head(5),
                references=pl.concat_list(
                    [name(rng.integers(records, size=size)) for _ in range(10)]
                ),
                venue=pl.struct(raw=text(size, 1).str.head(4)),
                n_citation=7,
                doi=pl.lit("10.1109/mc.1984.1659026"),
            ).write_ndjson(file)
    return path
