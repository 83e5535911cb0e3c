from pathlib import Path

import pytest

import citebench

TARGET = "citebench_baselines.simple:Mean"


def test_one_spec_may_name_several_tasks(register, small):
    register("models", citebench.ModelSpec("both", TARGET, task=("impact", "cold-start")))
    assert citebench.list().tasks_of("both") == ["impact", "cold-start"]
    assert citebench.run("cold-start", "both", small).model == "both"


@pytest.mark.parametrize("task", [(), 3, ["impact", None]])
def test_a_task_that_is_no_name(register, task):
    with pytest.raises(TypeError, match="must be a name or a list of names"):
        register("models", citebench.ModelSpec("odd", TARGET, task=task))


def test_a_field_of_the_wrong_type(register):
    with pytest.raises(TypeError, match="the authors of 'odd' must be text"):
        register("models", citebench.ModelSpec("odd", TARGET, task="impact", authors=["A", "B"]))


def test_a_mistyped_task_gets_a_warning(register, cli):
    register("models", citebench.ModelSpec("odd", TARGET, task=["impact", "coldstart"]))
    assert "for the task 'coldstart', which is not installed" in cli("list").err


def test_a_plugin_with_one_faulty_spec_adds_none(register):
    specs = [citebench.ModelSpec(name, TARGET, task="impact") for name in ("fine", "mean")]
    with pytest.raises(ValueError, match="already registered"):
        register("models", *specs)
    assert citebench.list().tasks_of("fine") == []


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("absent.py:X", "no file absent.py"),
        ("m.py", "as in m.py:MyModel"),
        ("m.py:Y", "has no attribute 'Y'"),
        ("m.py:X", "must subclass citebench.Model"),
    ],
)
@pytest.mark.parametrize("command", ["run --task impact --model", "plugin check"])
def test_a_file_that_holds_no_such_model(mistake, command, model, message):
    Path("m.py").write_text("X = 1")
    assert message in mistake(f"{command} {model}")


def test_every_published_model_names_its_paper():
    published = [spec for spec in citebench.list().models if spec.kind == "published"]
    assert [spec.name for spec in published if not (spec.paper and spec.authors)] == []
