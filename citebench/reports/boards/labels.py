"""How metrics and years are written for people."""

from citebench.runs import Result

_METRIC_NAMES = {
    "male": "MALE",
    "log_r2": "LogR²",
    "rmsle": "RMSLE",
    "spearman": "Spearman",
    "ndcg_at_10": "NDCG@10",
    "ndcg_at_20": "NDCG@20",
    "map": "MAP",
    "pinball": "Pinball",
    "coverage": "Coverage",
    "coverage_cited": "Coverage, forecast 1+",
    "clusters": "k",
    "silhouette": "Silhouette",
    "shuffled_silhouette": "Silhouette, shuffled",
    "shuffled_ari": "ARI with shuffled",
    "stability": "Stability",
    "length_r2": "R² of length",
    "planted_ari": "ARI with planted",
}


def metric_name(key: str) -> str:
    return _METRIC_NAMES.get(key, key)


def setup(result: Result) -> str:
    """The protocol, split and years, in one line."""
    years = [
        f"{name} {value}" if name == "horizon" else f"{name} year {value}"
        for name, value in result.years.items()
    ]
    sample = [f"at most {result.max_targets:,} targets"] if result.max_targets else []
    return ", ".join([f"{result.protocol} protocol", f"{result.split} split", *years, *sample])
