"""Starting pipeline.mk in its work folder, once the settings and inputs have been checked."""

import fcntl
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mtpipe.errors import UserError
from mtpipe.progress import log
from mtpipe.system.corpora import Corpus
from mtpipe.system.inputs import Checker, find_inputs, input_variables
from mtpipe.system.settings import Request, held_out, is_assignment, read_request

PIPELINE = Path(__file__).resolve().parent.parent / "pipeline.mk"
# that the rules overwrite
FOLDERS = ("imported", "texts", "tokenized", "prepared", "clean", "model", "system", "test")


def build(arguments: Sequence[str]) -> int:
    """Take make's arguments. A dry run returns make's status; a real one becomes make."""
    request = read_request(arguments)
    work = Path(os.path.expanduser(request.settings["WORK"]))
    checker = Checker(request.settings["ENCODING"], work / "stamps" / "inputs.json")
    inputs = find_inputs(request.settings)
    _check_work(work, inputs)
    variables = _variables(request) | input_variables(inputs, request.settings, checker)
    options = [argument for argument in arguments if not is_assignment(argument)]
    make = ["make", "--no-print-directory", "-f", str(PIPELINE), *options]
    make += [f"{name}={value.replace('$', '$$')}" for name, value in variables.items()]
    if quiet := "--quiet" in options:
        make.append("QUIET=yes")
    if paths := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    if request.dry_run:
        with tempfile.TemporaryDirectory() as empty:
            return subprocess.call(make, cwd=work if work.is_dir() else empty, close_fds=False)
    if not request.settings["DEV"] and variables["HOLD_OUT"] == "0" and not quiet:
        log.info("there is no DEV, so the weights will not be tuned")
    (work / "stamps").mkdir(parents=True, exist_ok=True)
    _lock(work)
    checker.remember()
    os.chdir(work)
    for folder in (
        "imported",
        "texts",
        "clean",
        "model",
    ):  # what files.atomic_path leaves when it is killed
        for leftover in Path(folder).glob("." + "[0-9a-f]" * 8 + ".*"):
            leftover.unlink()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp("make", make)


def _variables(request: Request) -> dict[str, str]:
    variables = request.settings | {
        "CHECKED": "yes",
        "HELD": " ".join(held_out(request.settings)),
        "PYTHON": shlex.quote(sys.executable),
        "DRY_RUN": "yes" if request.dry_run else "",
    }
    if variables["PREPARE"] != "standard":
        variables["CASE"] = "keep"
    return variables


def _check_work(work: Path, inputs: dict[str, list[Corpus]]) -> None:
    """Refuse to overwrite what an earlier build did not make."""
    paths = [path for corpora in inputs.values() for corpus in corpora for path in corpus.paths]
    for path in paths:
        if work.resolve().is_relative_to(Path(path).resolve()):
            raise UserError("WORK would be read as documents; choose one outside this", path)
    for folder in (work / name for name in FOLDERS):
        if folder.exists() and not (work / "stamps").is_dir():
            raise UserError("a build would overwrite this; choose another WORK", folder)
        for path in paths:
            if Path(path).resolve().is_relative_to(folder.resolve()):
                raise UserError("a build could overwrite this; move it out of WORK", path)


def _lock(work: Path) -> None:
    """Held until make and all its steps have ended, however they end."""
    lock = os.open(work / "stamps" / "lock", os.O_CREAT | os.O_WRONLY, 0o666)
    os.set_inheritable(lock, True)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        log.warning("waiting for another build in %s to end", work)
        fcntl.flock(lock, fcntl.LOCK_EX)
