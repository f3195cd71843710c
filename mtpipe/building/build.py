"""Starting pipeline.mk in its work folder, once the settings and inputs have been checked."""

import fcntl
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mtpipe.building.corpora import Corpus
from mtpipe.building.inputs import Checker, find_inputs, input_variables
from mtpipe.building.request import Request, held_out, is_assignment, read_request
from mtpipe.errors import UserError
from mtpipe.interrupts import die, remove, unfinished
from mtpipe.neural.extra import require
from mtpipe.progress import log
from mtpipe.system.settings import NEURAL_RECIPES

PIPELINE = Path(__file__).resolve().parent.parent / "pipeline.mk"
# that the rules overwrite
FOLDERS = (
    "imported",
    "texts",
    "tokenized",
    "words",
    "prepared",
    "clean",
    "model",
    "system",
    "test",
    "shards",
)
# What a step leaves when it is stopped: pipeline.mk's temporary names, and those of atomic_path.
_PARTIAL = ("*.tmp", "." + "[0-9a-f]" * 8 + ".*")


def build(arguments: Sequence[str]) -> int:
    """Take make's arguments. Returns its status."""
    request = read_request(arguments)
    if request.settings["RECIPE"] in NEURAL_RECIPES:
        require("torch", "safetensors", "ctranslate2")
    work = Path(os.path.expanduser(request.settings["WORK"]))
    checker = Checker(request.settings["ENCODING"], work / "stamps" / "inputs.json")
    inputs = find_inputs(request.settings)
    _check_work(work, inputs)
    variables = _variables(request) | input_variables(inputs, request.settings, checker)
    options = [argument for argument in arguments if not is_assignment(argument)]
    make = ["make", "--no-print-directory", "-f", str(PIPELINE), *_jobs(request), *options]
    make += [f"{name}={value.replace('$', '$$')}" for name, value in variables.items()]
    if quiet := "--quiet" in options:
        make.append("QUIET=yes")
    if paths := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    if request.dry_run:
        with tempfile.TemporaryDirectory() as empty, unfinished(Path(empty)):
            return subprocess.call(make, cwd=work if work.is_dir() else empty, close_fds=False)
    if not request.settings["DEV"] and variables["HOLD_OUT"] == "0" and not quiet:
        log.info("there is no DEV, so the weights will not be tuned")
    (work / "stamps").mkdir(parents=True, exist_ok=True)
    _lock(work)
    checker.remember()
    _sweep(work)  # after SIGKILL
    status = _run(make, work)
    _sweep(work)
    if status < 0:
        die(-status)
    return status


def _jobs(request: Request) -> list[str]:
    """Launched jobs run side by side, unless a later -j or a calling make says otherwise."""
    if request.settings["LAUNCHER"] and "--jobserver" not in os.environ.get("MAKEFLAGS", ""):
        return ["-j" + request.settings["SHARDS"]]
    return []


def _run(command: list[str], work: Path) -> int:
    """Pass signals on to make, so as to outlive it. It inherits the lock and the jobserver."""
    with subprocess.Popen(command, cwd=work, close_fds=False) as make:
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, lambda number, frame: make.send_signal(number))
    return make.returncode


def _sweep(work: Path) -> None:
    folders = [*map(work.joinpath, FOLDERS), *work.glob("stamps/**"), *work.glob("shards.tmp/*")]
    partial = [path for folder in folders for name in _PARTIAL for path in folder.glob(name)]
    for path in (*partial, *map(work.joinpath, ("system.tmp", "system.old", "report.html.tmp"))):
        remove(path)
    with suppress(OSError):  # unless it holds finished jobs
        (work / "shards.tmp").rmdir()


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
