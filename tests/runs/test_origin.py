import json
import sys
from pathlib import Path

import pytest

import citebench
from citebench import CitebenchError
from citebench.runs.origin import Origin

COMMIT = "0123456789abcdef0123456789abcdef01234567"
URL = "https://example.org/ada/zero.git"
MODEL = """
import citebench

class Zero(citebench.Model):
    def predict(self, query):
        return query.answer(0)
"""


@pytest.fixture
def origin_of(tmp_path, monkeypatch, small):
    """Lays a plugin out as pip does, with some `direct_url.json`; gives its record's origin."""

    def run(direct_url, imported_from="site"):
        files = {
            "site/zero-1.dist-info/METADATA": "Name: zero\nVersion: 1\n",
            "site/zero-1.dist-info/entry_points.txt": "[citebench]\nzero = zero\n",
            "site/zero-1.dist-info/RECORD": "zero.py,,\n",
            "site/zero-1.dist-info/direct_url.json": json.dumps(direct_url),
            "site/zero.py": MODEL,
            f"{imported_from}/zero.py": MODEL,
        }
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path / "site")
        monkeypatch.syspath_prepend(tmp_path / imported_from)
        result = citebench.run("impact", __import__("zero").Zero, small)
        return citebench.Result.load(Path(result.predictions).with_suffix(".json")).model_origin

    citebench.list()  # so that the registry, which lasts, never meets this plugin
    yield run
    sys.modules.pop("zero", None)


def from_git(url, **fields):
    return {"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}, **fields}


@pytest.mark.parametrize(
    "url", [URL, "https://ada:secret@example.org/ada/zero.git", f"{URL}?token=secret"]
)
def test_the_record_has_the_commit_and_no_credentials(origin_of, url):
    found = origin_of(from_git(url, subdirectory="plugin"))
    assert found == Origin(url=URL, commit=COMMIT, subdirectory="plugin")


@pytest.mark.parametrize(
    "direct_url",
    [from_git("file:///home/ada/zero"), {"url": "file:///home/ada/zero", "dir_info": {}}, {}],
)
def test_a_local_path_is_never_recorded(origin_of, direct_url):
    assert origin_of(direct_url) is None


def test_a_copy_that_hides_the_installed_plugin_is_not_of_its_commit(origin_of):
    assert origin_of(from_git(URL), imported_from="copy") is None


@pytest.mark.parametrize(("folder", "ending"), [("", ""), ("a/b", "#subdirectory=a/b")])
def test_the_requirement(folder, ending):
    origin = Origin(url=URL, commit=COMMIT, subdirectory=folder)
    assert origin.requirement() == f"git+{URL}@{COMMIT}{ending}"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("url", "file:///home/ada/zero"),
        ("url", "ssh://example.org/ada/zero"),
        ("url", f"{URL}@main#"),
        ("url", f"{URL} --pre"),
        ("url", f"{URL}\n"),
        ("commit", "main"),
        ("commit", COMMIT[:7]),
        ("subdirectory", "../.."),
        ("subdirectory", "a/../.."),
    ],
)
def test_only_a_whole_commit_at_a_plain_address_is_installed(field, value):
    with pytest.raises(CitebenchError, match=f"The plugin's {field} is"):
        Origin(**{"url": URL, "commit": COMMIT, field: value}).requirement()
