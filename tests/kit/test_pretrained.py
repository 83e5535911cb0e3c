import shutil

import pytest

from citebench import CitebenchError
from citebench.kit.pretrained import checkpoint_identity, load_checkpoint


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The folder `~/weights`."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "weights").mkdir()
    return tmp_path / "weights"


def test_a_local_checkpoints_identity_follows_its_files(folder):
    (folder / "file").write_bytes(b"first")
    before = checkpoint_identity("~/weights")
    (folder / "file").write_bytes(b"other")
    assert checkpoint_identity("~/weights") != before


@pytest.mark.slow
def test_a_tilde_is_the_home_folder(folder, tiny_bert):
    shutil.copytree(tiny_bert, folder, dirs_exist_ok=True)
    assert load_checkpoint("~/weights")[1].config.hidden_size == 16


@pytest.mark.slow
def test_truncated_weights_are_one_message(folder, tiny_bert):
    shutil.copytree(tiny_bert, folder, dirs_exist_ok=True)
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:500])
    with pytest.raises(CitebenchError, match="could not be had"):
        load_checkpoint(str(folder))
