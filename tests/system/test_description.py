import pytest

from mtpipe.errors import UserError
from mtpipe.system.description import read_description

FIRST_FORMAT = '{"format": 1, "source": "de", "target": "en", "prepare": "none", "case": "keep"}'


def test_first_format_opens(tmp_path):
    (tmp_path / "system.json").write_text(FIRST_FORMAT)
    assert read_description(tmp_path) == ("de", "en", "none", "keep", "default", 0, 1)


@pytest.mark.parametrize(
    "text, message",
    [
        (None, "holds no system.json"),
        (FIRST_FORMAT[:30], "is damaged"),
        ("[]", "is damaged"),
        (FIRST_FORMAT.replace('"keep"', "3"), "is damaged"),
        (FIRST_FORMAT.replace("1", "2"), "from a later release"),
    ],
)
def test_refusals(tmp_path, text, message):
    if text:
        (tmp_path / "system.json").write_text(text)
    with pytest.raises(UserError, match=message):
        read_description(tmp_path)
