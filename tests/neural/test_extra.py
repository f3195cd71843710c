from importlib.util import find_spec

import pytest

from tests.calls import enter_copy, invoke


@pytest.mark.parametrize(
    "call",
    [
        "mt-neural train de en -o out",
        "mt-neural translate .",
        "mt-embed words de",
        "mt-align-words de en --encoder .",
        "mt-align-sentences de en --encoder .",
        "mt-make SRC=de TGT=en TRAIN=corpus RECIPE=neural",
    ],
)
def test_commands_say_how_to_install_the_extra(call, tmp_path, monkeypatch):
    absent = ("torch", "gensim", "ctranslate2")
    found = lambda name: None if name in absent else find_spec(name)  # noqa: E731
    monkeypatch.setattr("mtpipe.extra.find_spec", found)
    with enter_copy(tmp_path):
        assert "'.[neural]'" in invoke(call).error
