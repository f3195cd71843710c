"""mtpipe.build: a build for a Python program, which keeps its own streams and signals."""

import os
import re
import shlex
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from mtpipe.building.build import Make, work_path
from mtpipe.building.build import build as run_rules
from mtpipe.building.invocation import read_invocation
from mtpipe.building.work_folder import SYSTEM
from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.progress import log

_FROM_MAKE = re.compile(r"make(\[\d+\])?: ")


def build(
    source: str,
    target: str,
    train: StrPath | Sequence[StrPath],
    *,
    targets: str | Sequence[str] = "all",
    jobs: int | None = None,
    **settings: object,
) -> Path:
    """Build a system as mt-make does, and return its folder, which `mtpipe.load` opens.

    Any setting of mt-make is a keyword in lower case, such as `dev`, `work` or `lm_order`.
    The steps' summaries go to the logger "mtpipe". A failure raises mtpipe.errors.UserError.
    """
    given = {"src": source, "tgt": target, "train": train, **settings}
    assignments = [f"{n.upper()}={_text(value)}" for n, value in given.items() if value is not None]
    goals = [targets] if isinstance(targets, str) else targets
    options = ["-s", f"-j{jobs}"] if jobs else ["-s"]
    invocation = read_invocation([*options, *goals, *assignments])
    said: list[str] = []
    if run_rules(invocation, partial(_run_logged, said)):
        raise UserError(_cause(said))
    return work_path(invocation.settings) / SYSTEM


def _text(value: object) -> str:
    """A value in make's syntax."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = shlex.join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    if "\n" in text:
        raise UserError(f"{text} holds a line break; give each setting on one line")
    return text.replace("$", "$$")


def _run_logged(said: list[str], make: Make) -> int:
    """In a process group of its own, so that all its steps can be stopped with it."""
    with subprocess.Popen(
        make.command,
        cwd=make.folder,
        env=make.environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        close_fds=False,
        process_group=0,
    ) as process:
        try:
            for line in process.stdout or ():
                said.append(line.decode(errors="replace").rstrip())
                log.info("%s", said[-1])
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.communicate()
            raise
    return process.returncode


def _cause(lines: list[str]) -> str:
    """A command's own error, or else make's with the line before it."""
    if errors := [line for line in lines if ": error: " in line]:
        return errors[0].replace(": error: ", ": ", 1)
    first = next((n for n, line in enumerate(lines) if _FROM_MAKE.match(line)), len(lines))
    return "the build failed: " + "; ".join(lines[max(first - 1, 0) : first + 1])
