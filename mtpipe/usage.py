"""The time and memory that the steps of a build took.

pipeline.mk names a folder for each target in $MTPIPE_USAGE. A command that succeeds leaves a
file of its own there, so parallel steps share nothing and a rerun replaces the old record.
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
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024
_START = time.time()  # imported before anything slow


@contextmanager
def recorded(command: str) -> Iterator[None]:
    """Wrap all that a process does: its time and peak memory count from its start."""
    folder = os.environ.pop(VARIABLE, None)
    folder = folder and os.path.abspath(folder)
    try:
        yield
    except SystemExit as end:
        if end.code:
            raise
    if folder:
        with suppress(OSError):  # a full disk should cost only the record
            _write(Path(folder), command)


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
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.tmp").write_text(json.dumps(record) + "\n")
    (folder / f"{name}.tmp").replace(folder / f"{name}.json")
