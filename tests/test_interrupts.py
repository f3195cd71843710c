"""Ctrl-C, as a terminal sends it: to every process of the command."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support import ENVIRONMENT, command_line

# Python would put its own handler off until these end. Only the first releases the GIL.
COMPILED = "hashlib.pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)"
HOLDS_GIL = "sum(range(10**15))"
SCRIPT = """
import hashlib, pathlib, mtpipe.cli
from mtpipe.interrupts import unfinished
from mtpipe.parallel import ordered_map
def stuck(_=None):
    pathlib.Path('started').touch()
    {call}
{body}
"""
WRITING = "with unfinished(p := pathlib.Path('part')): p.mkdir(); (p / 'a').touch(); "


def start(command, folder, **options):
    options = {"stderr": subprocess.PIPE, "env": ENVIRONMENT} | options
    return subprocess.Popen(command, cwd=folder, process_group=0, **options)


def stop(process, ready, number=signal.SIGINT):
    """Signal the command once it is `ready`, and return what it said. It must end at once."""
    try:
        while not ready():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        os.killpg(process.pid, number)
        errors = process.communicate(timeout=2)[1].decode()  # waits for its workers too
    except BaseException:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        raise
    assert process.returncode == -number
    # A step of a build may be caught while Python is still starting, before any handler is set.
    assert errors.count("Traceback") <= errors.count("KeyboardInterrupt")
    return errors


@pytest.mark.parametrize(
    "call, body, number",
    [
        (HOLDS_GIL, "stuck()", signal.SIGINT),
        (COMPILED, WRITING + "stuck()", signal.SIGINT),
        (COMPILED, WRITING + "stuck()", signal.SIGTERM),
        (COMPILED, WRITING + "list(ordered_map(stuck, range(9), 2))", signal.SIGHUP),
        (HOLDS_GIL, WRITING + "(p / 'a').unlink(); p.rmdir()\nstuck()", signal.SIGINT),
    ],
)
def test_long_calls(tmp_path, call, body, number):
    process = start([sys.executable, "-c", SCRIPT.format(call=call, body=body)], tmp_path)
    assert stop(process, (tmp_path / "started").exists, number) == ""
    assert os.listdir(tmp_path) == ["started"]


def test_an_ignored_signal_stays_ignored(tmp_path):
    body = WRITING + "import os; os.kill(os.getpid(), 1); print('alive')"
    script = SCRIPT.format(call="pass", body=body)
    command = ["nohup", sys.executable, "-c", script]
    assert subprocess.check_output(command, cwd=tmp_path, env=ENVIRONMENT) == b"alive\n"


def test_while_compiling_with_outputs_open(tmp_path):
    (tmp_path / "text").write_text("a b\n")
    command = command_line("mt-lm", "train", "text", "--arpa", "lm.arpa")
    process = start(command, tmp_path, env=ENVIRONMENT | {"XDG_CACHE_HOME": str(tmp_path / "jit")})
    assert b"compiling" in process.stderr.readline()
    assert stop(process, lambda: list(tmp_path.glob(".*.lm.arpa"))) == ""
    assert not list(tmp_path.glob("*lm.arpa"))


@pytest.fixture
def with_workers(tmp_path):
    command = command_line("mt-tokenize", "--threads", "2")
    process = start(command, tmp_path, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    process.stdin.write(b"Enough text to start the workers.\n" * 150_000)
    return process


def test_worker_processes_end_too(with_workers):
    assert stop(with_workers, lambda: True) == ""


def test_a_killed_worker_is_an_error(with_workers):
    worker = subprocess.check_output(["pgrep", "-P", str(with_workers.pid)]).split()[0]
    os.kill(int(worker), signal.SIGKILL)
    [line] = with_workers.communicate(b"More.\n" * 500_000, timeout=60)[1].splitlines()
    assert with_workers.returncode == 1 and b"a worker process was killed" in line
