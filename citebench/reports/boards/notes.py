"""What a reader must know to judge whether rows met on equal terms."""

from collections.abc import Sequence

from citebench.errors import count_of
from citebench.reports.boards.entries import Entry
from citebench.reports.boards.labels import assignments, listed
from citebench.reports.boards.rows import PRETRAINED, REDUCED_BUDGET, Row
from citebench.runs import Result

_MARKS = {
    REDUCED_BUDGET: "reduced budget: the model is smaller, or trained for less, than in its paper",
    PRETRAINED: "pretrained: it starts from what was learned elsewhere, perhaps from later years",
}
# These were designed with the benchmark's development windows in view.
_OWN_DESIGNS = ("citecast", "citetrace", "dppdcc-shared")


def is_own_design(run: Result) -> bool:
    """Whether the model of a `run` was designed by citebench's authors."""
    return run.model in _OWN_DESIGNS


def terms(runs: Sequence[Result]) -> list[str]:
    """Sentences on how much tuning the `runs` had, which had more, and how else they differ."""
    return [*_trials(runs), *own_designs(runs), *_inputs(runs), *_adapted(runs)]


def _trials(runs: Sequence[Result]) -> list[str]:
    """Sentences on the searches of the `runs`, if they had any."""
    if not (counts := sorted({run.trials for run in runs if run.trials})):
        return []
    return [
        'A row that reads "best of N" has the best of N settings that were tried on validation '
        f"data. Here N is {listed(f'{count:,}' for count in counts)}. The other rows had no search."
    ]


def own_designs(runs: Sequence[Result]) -> list[str]:
    """Sentences on the models among the `runs` that are citebench's own, if there are any."""
    if not (own := sorted({run.model for run in runs if is_own_design(run)})):
        return []
    designs = "are citebench's own designs" if own[1:] else "is citebench's own design"
    return [
        f"{listed(own)} {designs}. We tried more ideas on the validation data than a search "
        "allows another model, so the comparison favours our own."
    ]


def _inputs(runs: Sequence[Result]) -> list[str]:
    """Sentences on the counts that citecast reads, if the `runs` set it against a paper's model."""
    of_old_papers = [run for run in runs if run.task in ("impact", "sequence")]
    has_citecast = any(run.model == "citecast" for run in of_old_papers)
    if not (has_citecast and any(run.model_kind == "published" for run in of_old_papers)):
        return []
    return [
        "citecast is given each paper's citation counts so far, as gnn and trees are. The "
        "published networks keep their papers' inputs, so most of them are not."
    ]


def _adapted(runs: Sequence[Result]) -> list[str]:
    """Sentences on what an adapted model is, if one is among the `runs`."""
    if not any(run.model_kind == "adapted" for run in runs):
        return []
    return [
        'An "adapted" model was published for another task or other inputs. Its score also '
        "reflects how it was adapted, which its page describes."
    ]


def name_with_adaptation(row: Row | Entry) -> str:
    """The marked name of a `row`, for a table that has no column for its kind."""
    return f"{row.marked_name}, adapted" if row.first.model_kind == "adapted" else row.marked_name


def about_marks(rows: Sequence[Row | Entry]) -> list[str]:
    """A sentence on each mark that any of the `rows` has."""
    used = "".join(row.marks for row in rows)
    return [f"{mark} means {meaning}." for mark, meaning in _MARKS.items() if mark in used]


def about_seconds(rows: Sequence[Row]) -> str:
    """What the seconds of the `rows` include, and on which machines they were measured."""
    included = (
        "Seconds are the time to fit and predict, without any search. They include the time to "
        "encode text, even where it came from a cache."
    )
    by_machine: dict[str, list[str]] = {}
    for row in rows:
        for machine in dict.fromkeys(map(_machine, row.runs)):
            by_machine.setdefault(machine, []).append(row.name)
    usual, *others = sorted(by_machine, key=lambda machine: -len(by_machine[machine]))
    exceptions = [f"; {machine} for {listed(by_machine[machine])}" for machine in others]
    return f"{included} Hardware: {usual}{''.join(exceptions)}."


def row_notes(row: Row) -> str:
    """Sentences on the settings that the name of a `row` hides, on its graph and on its marks."""
    run = row.first
    sentences = []
    if run.trials or run.variant:
        settings = ", ".join(assignments(run.changed_settings)) or "the defaults"
        sentences.append(f"Settings: {settings}.")
    if run.trials and run.whole_counts:
        sentences.append("Rounded to whole counts.")
    if graph := run.details.get("graph"):
        sentences.append(f"Graph: {str(graph).rstrip('.')}.")
    if run.reduced_budget:
        sentences.append(f"{REDUCED_BUDGET} Reduced budget: {run.reduced_budget}.")
    if run.pretrained:
        sentences.append(
            f"{PRETRAINED} Pretrained: {run.pretrained}. It may have seen later years."
        )
    return " ".join(sentences)


def _machine(run: Result) -> str:
    facts = run.hardware
    parts = [str(facts[name]) for name in ("gpu", "cpu") if facts.get(name)]
    if isinstance(cores := facts.get("cores"), int):
        parts.append(count_of(cores, "core"))
    return ", ".join(parts) or "unknown"
