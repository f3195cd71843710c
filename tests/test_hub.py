import json
import logging
import pickle

import pytest

from mtpipe.errors import UserError
from mtpipe.hub import fetch

transformers = pytest.importorskip("transformers")

TINY = {"hidden_size": 4, "num_attention_heads": 1, "num_hidden_layers": 1, "vocab_size": 8}


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_folder_is_opened_and_its_licence_shown(tmp_path, caplog):
    (tmp_path / "README.md").write_text("---\nlicense: cc-by-nc-4.0\n---\nA model.\n")
    with caplog.at_level(logging.INFO, "mtpipe"):
        model = fetch(str(tmp_path))
    assert (model.folder, model.licence()) == (tmp_path, "cc-by-nc-4.0")
    (tmp_path / "README.md").write_text("---\n[\n---\n")
    assert model.licence() == "not stated"


def test_a_mistyped_path_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(UserError, match="is no folder; give"):
        fetch(str(tmp_path / "absent"))


def test_a_models_own_code_is_not_run(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.B"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(UserError, match="cannot be loaded"):
        fetch(str(tmp_path)).load(transformers.AutoConfig)
    assert not (tmp_path / "ran").exists()


def test_a_pickle_is_not_executed(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert", **TINY}))
    (tmp_path / "pytorch_model.bin").write_bytes(pickle.dumps(Planted(tmp_path / "ran"), 2))
    with pytest.raises(UserError, match="cannot be loaded"):
        fetch(str(tmp_path)).load(transformers.AutoModel)
    assert not (tmp_path / "ran").exists()
