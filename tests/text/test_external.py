import pytest

from mtpipe.errors import UserError
from mtpipe.text.external import ExternalTokenizer


def test_a_line_for_each_line():
    tokenizer = ExternalTokenizer('grep . | sed "s/-/ - /g; s/$/ $MTPIPE_LANGUAGE\r/"', "ja")
    assert tokenizer(["a-b", "", " \t", "c\rd\u2028e"]) == ["a - b ja", "", "", "c d e ja"]
    assert ExternalTokenizer("false", "ja")([""]) == [""]


def test_a_batch_may_be_larger_than_a_pipe():
    lines = [f"line {number}" for number in range(50_000)]
    assert ExternalTokenizer("cat", "en")(lines) == lines


@pytest.mark.parametrize(
    "command, message",
    [
        ("no-such-tokeniser | cat", "status 127 .*no-such-tokeniser: command not found"),
        ("cat; exit 3", "failed with status 3;"),
        ("head -n 1", "wrote 1 lines for 2"),
        ("true", "wrote 0 lines for 2"),
        ("tr ' ' '\\n'", "wrote 3 lines for 2"),
        ("tr a '\\351'", "not UTF-8"),
    ],
)
def test_faults(command, message):
    with pytest.raises(UserError, match=message):
        ExternalTokenizer(command, "en")(["a b", "c"])
