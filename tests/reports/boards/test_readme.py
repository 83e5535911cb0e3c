from pathlib import Path

import pytest

import citebench
from citebench import CitebenchError
from citebench.reports.boards.readme import END, START
from tests.reports.boards.toy import read, store

README = Path("README.md")


@pytest.fixture(autouse=True)
def results(drawn):
    store("naive", 4, model_kind="baseline")
    store("mine", 1, model_kind="original")
    README.write_bytes(f"Before\n{START}\nold\n{END}\nAfter\n".encode())


def test_only_the_part_between_the_marks_is_written(cli):
    assert cli("leaderboard --readme README.md").code == 0
    before, _, rest = read(README).partition(START)
    summary, _, after = rest.partition(END)
    assert before == "Before\n"
    assert after == "\nAfter\n"
    assert "0.750 mine" in summary
    assert summary in read("results/README.md")


def test_check_finds_a_stale_summary_and_leaves_it():
    citebench.leaderboard()
    with pytest.raises(CitebenchError, match=r"Stale.*'README.md'.*--readme README.md"):
        citebench.leaderboard(check=True, readme=README)
    assert "\nold\n" in read(README)
    citebench.leaderboard(readme=README)
    citebench.leaderboard(check=True, readme=README)


def test_other_line_ends_are_current():
    citebench.leaderboard(readme=README)
    README.write_bytes(README.read_bytes().replace(b"\n", b"\r\n"))
    citebench.leaderboard(check=True, readme=README)


@pytest.mark.parametrize("text", ["mine", START, f"{END}\n{START}", f"{START}{START}{END}"])
def test_without_its_marks_nothing_is_written(text):
    README.write_text(text, encoding="utf-8")
    with pytest.raises(CitebenchError, match="needs the line"):
        citebench.leaderboard(readme=README)
    assert read(README) == text
    assert not Path("results/README.md").exists()


@pytest.mark.parametrize(
    ("path", "message"), [("gone.md", "can be read"), ("results/README.md", "generated page")]
)
def test_another_file_is_refused(path, message):
    with pytest.raises(CitebenchError, match=message):
        citebench.leaderboard(readme=path)


def test_the_summary_names_the_windows_on_which_the_leading_design_is_beaten():
    citebench.leaderboard(readme=README)
    assert "is beaten" not in read(README)
    store("theirs", 3, model_kind="published")
    store("naive", 4, model_kind="baseline", data="other")
    store("mine", 2, model_kind="original", data="other")
    store("theirs", 1, model_kind="published", data="other")
    citebench.leaderboard(readme=README)
    # Mine leads overall, since 1 x 2 is less than 3 x 1.
    assert read(README).count(": by ") == 1
    assert "toy on other: by theirs." in read(README)
