"""Running the rules in a work folder, once the settings and inputs have been checked."""

import hashlib
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mtpipe.building import work_folder
from mtpipe.building.assembly import check_lessons, describe
from mtpipe.building.features import initial_ini, model_files
from mtpipe.building.inputs import Checker, find_inputs, input_variables
from mtpipe.building.invocation import Invocation
from mtpipe.building.own_base import own_architecture
from mtpipe.building.reverse import reverse_settings
from mtpipe.building.settings import Settings, held_out
from mtpipe.errors import UserError
from mtpipe.extra import require
from mtpipe.interrupts import STOP_SIGNALS, unfinished
from mtpipe.phrases.settings import top_for
from mtpipe.progress import log
from mtpipe.system.description import NEURAL_RECIPES
from mtpipe.text.external import FOLDER_VARIABLE
from mtpipe.usage import killed_commands

PIPELINE = Path(__file__).resolve().parent / "rules" / "pipeline.mk"


class Make(NamedTuple):
    """A call of make that is ready to start."""

    command: list[str]
    folder: Path
    environment: dict[str, str]


def run_in_foreground(make: Make) -> int:
    """Pass signals on to make, so as to outlive it. It inherits the lock and the jobserver."""
    command, folder, environment = make
    with subprocess.Popen(command, cwd=folder, env=environment, close_fds=False) as process:
        for stop in STOP_SIGNALS:
            signal.signal(stop, lambda number, frame: process.send_signal(number))
    return process.returncode


def build(invocation: Invocation, run: Callable[[Make], int] = run_in_foreground) -> int:
    """Returns make's status, which is negative if a signal stopped it."""
    settings = invocation.settings
    if settings["RECIPE"] in NEURAL_RECIPES:
        require("torch", "safetensors", "ctranslate2")
    if settings["BASE"]:
        require("ctranslate2")
    work = work_path(settings)
    inputs = find_inputs(settings)
    corpora = (corpus for part in inputs.values() for corpus in part)
    work_folder.check_room(work, [path for corpus in corpora for path in corpus.paths])
    check_lessons(work, settings)
    checker = Checker(settings["ENCODING"], work / work_folder.INPUTS)
    variables = input_variables(inputs, settings, checker) | _base(settings, checker)
    command = _command(invocation, variables)
    if variables["COUNTS"] and settings["BASE"] and not variables.get("OWN_BASE"):
        log.warning("BASE is shown each pair once, so the corpora's weights apply only to phrases")
    if invocation.dry_run:
        with tempfile.TemporaryDirectory() as empty, unfinished(Path(empty)):
            return run(Make(command, work if work.is_dir() else Path(empty), _environment()))
    if not settings["DEV"] and settings["HOLD_OUT"] == "0" and not _is_quiet(invocation):
        log.info("there is no DEV, so the weights will not be tuned")
    with work_folder.occupied(work):
        checker.remember()
        work_folder.save_settings(work, settings)
        status = run(Make(command, work, _environment()))
        if status > 0 and (killed := killed_commands(work / work_folder.USAGE)):
            raise UserError(killed[0])
        return status


def _base(settings: Settings, checker: Checker) -> dict[str, str]:
    """A model's folder is given by its full path, since steps run in the work folder."""
    local = os.path.isdir(path := os.path.expanduser(settings["BASE"]))
    own = own_architecture(Path(path), settings) if local else ""
    if path and not own and (settings["PREPARE"] != "standard" or settings["CASE"] == "lower"):
        raise UserError("a pretrained model reads raw text; leave out PREPARE and CASE")
    if not local:
        return {"SUM.base": settings["BASE"]}
    settings["BASE"] = os.path.abspath(path)
    return {"SUM.base": checker.check_others([path]), "OWN_BASE": own}


def work_path(settings: Settings) -> Path:
    return Path(os.path.expanduser(settings["WORK"]))


def _is_quiet(invocation: Invocation) -> bool:
    return "--quiet" in invocation.options


def _command(invocation: Invocation, inputs: dict[str, str]) -> list[str]:
    """With the variables that the head of pipeline.mk describes."""
    settings = invocation.settings
    variables = {
        "CHECKED": "yes",
        "FORMAT": work_folder.FORMAT,
        "HELD": " ".join(held_out(settings)),
        "MODELS": " ".join(model_files(settings)),
        "COMPACT_TOP": str(top_for(int(settings["TABLE_LIMIT"])) or ""),
        "SUM.ini": _checksum(initial_ini(settings)),
        "SUM.description": _checksum(describe(settings)),
        "SUM.reverse": _checksum(reverse_settings(settings)),
        f"TOKENIZE.{settings['SRC']}": _tokenize_option(settings["SRC_TOKENIZER"]),
        f"TOKENIZE.{settings['TGT']}": _tokenize_option(settings["TGT_TOKENIZER"]),
        "PYTHON": shlex.quote(sys.executable),
        "DRY_RUN": "yes" if invocation.dry_run else "",
        "QUIET": "yes" if _is_quiet(invocation) else "",
    }
    make = ["make", "--no-print-directory", "-f", str(PIPELINE), *_jobs(settings)]
    values = (settings | variables | inputs).items()
    return [*make, *invocation.options, *(f"{n}={value.replace('$', '$$')}" for n, value in values)]


def _tokenize_option(command: str) -> str:
    """Empty quotes keep make from joining the command's spaces."""
    return command and "--command " + re.sub("(?<= )(?= )", "''", shlex.quote(command))


def _checksum(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def _jobs(settings: Settings) -> list[str]:
    """Launched jobs run side by side, unless a later -j or a calling make says otherwise."""
    if settings["LAUNCHER"] and "--jobserver" not in os.environ.get("MAKEFLAGS", ""):
        return ["-j" + settings["SHARDS"]]
    return []


def _environment() -> dict[str, str]:
    """Steps run in another folder. A build within a build keeps the user's."""
    environment = {FOLDER_VARIABLE: os.getcwd()} | os.environ
    if paths := environment.get("PYTHONPATH"):
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    return environment
