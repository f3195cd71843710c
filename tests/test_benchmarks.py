from benchmarks.rows import ROWS
from mtpipe.cli.reference import commands


def test_every_command_is_timed():
    calls = {
        f"{name} {verb}".strip()
        for name, command in commands().items()
        for verb in getattr(command, "commands", [""])
    }
    assert {row.command for row in ROWS} == calls, "see benchmarks/rows.py"
