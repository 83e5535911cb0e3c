import os
from pathlib import Path

import pytest

from citebench import CitebenchError
from citebench._support.outputs import Output, check_outputs, same_file


def output(name="out.txt", kind="note"):
    return Output(Path(name), kind, lambda path: path.read_text().startswith("A note"))


def check(*outputs, source="source.txt", overwrite=False):
    check_outputs(outputs, lambda path: same_file(path, Path(source)), overwrite=overwrite)


def write(each, text):
    with each.writing() as scratch:
        scratch.write_text(text)


def test_its_own_output_is_replaced():
    write(output(), "anything")
    assert output().is_own()


def test_its_own_output_from_another_machine_is_known_by_its_content():
    Path("out.txt").write_text("A note")
    assert output().is_own()


def test_what_is_known_only_by_its_content_is_copied_before_it_is_replaced(caplog):
    Path("out.txt").write_text("A note, and mine")
    write(output(), "A note")
    write(output(), "A note once more")
    (copy,) = Path("cache/replaced").rglob("out.txt")
    assert copy.read_text() == "A note, and mine"
    assert copy.parent.name in caplog.text


def test_an_edited_output_is_not_its_own():
    write(output(), "A note")
    Path("out.txt").write_text("A note, and mine")
    assert not output().is_own()


def test_an_output_of_another_kind_is_not_its_own():
    write(output(kind="report"), "A note")
    assert not output().is_own()


def test_a_foreign_file_takes_overwrite():
    Path("out.txt").write_text("my thesis")
    check(output(), overwrite=True)
    with pytest.raises(CitebenchError, match="--overwrite"):
        check(output())


def test_an_input_is_never_replaced_under_any_name():
    Path("source.txt").write_text("A note")
    os.link("source.txt", "out.txt")
    with pytest.raises(CitebenchError, match="is an input"):
        check(output(), overwrite=True)


def test_a_folder_is_never_replaced():
    Path("out.txt").mkdir()
    with pytest.raises(CitebenchError, match="is a folder"):
        check(output(), overwrite=True)


def test_two_outputs_do_not_share_a_file():
    with pytest.raises(CitebenchError, match="two outputs"):
        check(output(), output("sub/../out.txt"))
