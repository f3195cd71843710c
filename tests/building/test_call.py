"""mtpipe.build."""

import logging
import signal

import pytest

import mtpipe
from tests.support import ENVIRONMENT


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    for name, text in {"a $1.x": "a b\n", "a $1.y": "c d\n", "b.x": "e\n", "b.y": "f\n"}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ENVIRONMENT["PYTHONPATH"])


def test_builds_twice_in_silence_and_leaves_signals_alone(tmp_path, capfd, caplog):
    handler = signal.getsignal(signal.SIGINT)
    settings = {"prepare": "none", "recipe": "moses", "tune": False, "targets": "system"}
    with caplog.at_level(logging.INFO, "mtpipe"):
        for _ in range(2):  # the first call gives its lock back
            folder = mtpipe.build("x", "y", [tmp_path / "a $1", "b"], **settings)
    assert mtpipe.load(folder).translate(["a b", "e"]) == ["c d", "f"]
    assert caplog.text.count("mt-align-words: ") == 1
    assert capfd.readouterr() == ("", "") and signal.getsignal(signal.SIGINT) == handler


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"lm_ordr": 3}, "did you mean LM_ORDER"),
        ({"lm_order": 0}, "LM_ORDER=0 is not valid"),
        ({"clean_flags": "--nonsense"}, "^mt-clean: No such option"),
        ({"min_words": 5}, "cleaning left no pairs"),
        ({"targets": "nothing"}, "No rule to make target"),
    ],
)
def test_failures(settings, message):
    with pytest.raises(mtpipe.UserError, match=message):
        mtpipe.build("x", "y", "b", **{"prepare": "none", "targets": "align", **settings})
