import pytest

import mtpipe
from mtpipe.errors import UserError
from mtpipe.system.description import Description, open_system, read_description, write_description
from tests.support import failure

FIRST_FORMAT = '{"format": 1, "source": "de", "target": "en", "prepare": "none", "case": "keep"}'


def test_first_format_opens(tmp_path):
    (tmp_path / "system.json").write_text(FIRST_FORMAT)
    assert read_description(tmp_path) == Description("de", "en", "none", "keep", format=1)


@pytest.mark.parametrize(
    "text, message",
    [
        (None, "holds no system.json"),
        (FIRST_FORMAT[:30], "is damaged"),
        ("[]", "is damaged"),
        (FIRST_FORMAT.replace('"keep"', "3"), "is damaged"),
        (FIRST_FORMAT.replace("1", "3"), "from a later release"),
    ],
)
def test_refusals(tmp_path, text, message):
    if text:
        (tmp_path / "system.json").write_text(text)
    with pytest.raises(UserError, match=message):
        read_description(tmp_path)


@pytest.mark.parametrize("side", ["source_tokenizer", "target_tokenizer", "source_tagger"])
def test_a_command_runs_only_if_the_user_allows_it(tmp_path, side):
    command = f"touch {tmp_path}/ran; cat"
    write_description(Description("de", "en", "standard", "keep", **{side: command}), tmp_path)
    (text := tmp_path / "text").write_text("Hund\n")
    with pytest.raises(UserError) as refusal:
        mtpipe.load(tmp_path)
    for message in (
        str(refusal.value),
        failure("mt-translate", tmp_path, stdin="Hund\n"),
        failure("mt-translate", tmp_path, "--explain", text),
        failure("mt-translate", tmp_path, text, "-o", tmp_path / "out"),
        failure("mt-report", tmp_path, "-s", text),
    ):
        assert f"`{command}`" in message and "--allow-tokenizer" in message
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", ["cat\rrm x", "cat \u202e x", "cat" + " " * 2000 + "x"])
def test_a_command_that_could_not_be_shown_is_refused(tmp_path, command):
    description = Description("de", "en", "standard", "keep", source_tokenizer=command)
    write_description(description, tmp_path)
    with pytest.raises(UserError, match="is damaged"):
        open_system(tmp_path, allow_tokenizer=True)
