"""The time and memory that the steps of a build took.

pipeline.mk names a folder for each target in $MTPIPE_USAGE. A command that succeeds leaves a
file of its own there, so parallel steps share nothing and a rerun replaces the old record.
A command that is killed cannot say so, and therefore keeps a note there while it runs.
"""

import json
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

VARIABLE = "MTPIPE_USAGE"
_NOTE = ".running.tmp"
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024
_START = time.time()  # imported before anything slow


@contextmanager
def recorded(command: str, memory_remedy: str) -> Iterator[None]:
    """Wrap all that a process does: its time and peak memory count from its start."""
    if not (name := os.environ.pop(VARIABLE, None)):
        yield
        return
    folder = Path(name).absolute()
    note = folder / f"{os.getpid()}{_NOTE}"
    with suppress(OSError):  # a full disk should cost only the record
        folder.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{command} was killed; if memory ran out, {memory_remedy}")
    try:
        yield
    except SystemExit as end:
        if end.code:
            raise
    finally:
        with suppress(OSError):
            note.unlink()
    with suppress(OSError):
        _write(folder, command)


def killed_commands(records: Path) -> list[str]:
    """A message for each command that has started, and never ended of itself."""
    return sorted({note.read_text() for note in records.rglob(f"*{_NOTE}")} - {""})


def _write(folder: Path, command: str) -> None:
    uses = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    record = {
        "command": command,
        "start": _START,
        "seconds": time.time() - _START,
        "cpu_seconds": sum(use.ru_utime + use.ru_stime for use in uses),
        "peak_bytes": max(use.ru_maxrss for use in uses) * _RSS_BYTES,
    }
    name = command.replace(" ", "-")
    (folder / f"{name}.tmp").write_text(json.dumps(record) + "\n")
    (folder / f"{name}.tmp").replace(folder / f"{name}.json")
