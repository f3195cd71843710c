from mtpipe.cli.reference import commands, reference
from tests.support import ROOT


def test_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference(), "run make docs"


def test_every_command_is_installed_and_has_a_launcher():
    scripts = (ROOT / "setup.cfg").read_text()
    for name in commands():
        assert f"{name} = mtpipe.cli." in scripts and (ROOT / "bin" / name).exists()
