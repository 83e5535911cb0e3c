from pathlib import Path

import pytest

import citebench

MODEL = "my-try/citebench_my_try/model.py:MyTryModel"


@pytest.mark.parametrize("task", [spec.name for spec in citebench.list().tasks])
@pytest.mark.slow
def test_a_new_plugins_model_runs_from_its_file_and_passes(cli, task):
    assert cli(f"plugin new my-try --task {task}").code == 0
    assert citebench.run(task, MODEL).model == "model.MyTryModel"
    assert cli(f"plugin check {MODEL} --task {task}").code == 0


def test_the_folder_may_be_in_the_home_folder(cli, home):
    cli("plugin new my-try --folder ~/code")
    assert (home / "code/my-try/pyproject.toml").is_file()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("../up", "no name for a model"),
        ("trees", "named 'trees' already"),
        ("baselines", "installed already"),
        ("taken", "exists already"),
    ],
)
def test_a_name_that_will_not_do(mistake, name, message):
    Path("taken").mkdir()
    assert message in mistake(f"plugin new {name}")
