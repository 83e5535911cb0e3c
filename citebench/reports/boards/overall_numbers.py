"""The overall rankings as tables for a program to read."""

import polars as pl

from citebench.reports.boards.overall import Ranking


def numbers(ranking: Ranking) -> pl.DataFrame:
    """A `ranking` for a program to read, with a row for each entry."""
    rows = []
    entries = [*ranking.ranked, *ranking.unranked]
    for entry in entries:
        low, high = ranking.interval(entry) or (None, None)
        low_fixed, high_fixed = ranking.interval(entry, fixed=True) or (None, None)
        row = {
            "task": ranking.task,
            "corpora": ranking.corpora,
            "rank": ranking.rank(entry, ranking.metric),
            "model": entry.name,
            "kind": entry.first.model_kind,
            "windows": len(entry.rows),
            "of_windows": len(ranking.windows),
            "trials": entry.first.trials or 1,
            "metric": ranking.metric.name,
            "skill": ranking.skill(entry, ranking.metric),
            "low": low,
            "high": high,
            "win_rate": ranking.win_rate(entry),
            "p_against_first": ranking.pairs.p_value(entry, entries[0]),
            "low_fixed": low_fixed,
            "high_fixed": high_fixed,
            "p_against_first_fixed": ranking.fixed_pairs.p_value(entry, entries[0]),
        }
        for metric in [ranking.metric, *ranking.beside]:
            row[f"mean_{metric.name}"] = ranking.mean(entry, metric)
            if ranking.has_skill(metric):
                row[f"skill_{metric.name}"] = ranking.skill(entry, metric)
        rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None)


def pairwise_numbers(ranking: Ranking) -> pl.DataFrame:
    """The tests of a `ranking` for a program to read, with a row for each pair."""
    rows = [
        (
            ranking.task,
            ranking.corpora,
            first.name,
            second.name,
            ranking.win_rate(first, [second]),
            difference.p_value(),
            ranking.pairs.p_value(first, second),
            ranking.fixed_pairs.p_value(first, second),
        )
        for (first, second), difference in ranking.pairs.differences.items()
    ]
    names = dict.fromkeys(["task", "corpora", "model", "against"], pl.String)
    values = dict.fromkeys(["win_rate", "p", "p_corrected", "p_corrected_fixed"], pl.Float64)
    return pl.DataFrame(rows, names | values, orient="row")
