"""Running commands as users do, and finding the optional reference data."""

import subprocess
import sys
from os import environ
from pathlib import Path
from threading import Timer

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
SMALL = SHARED / "moses-reference" / "small"
FORMATS = SHARED / "data" / "formats"
ENVIRONMENT = {**environ, "PYTHONPATH": str(ROOT)}

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="no reference data in ../shared")


def command_line(*arguments):
    return [sys.executable, "-P", "-m", "mtpipe", *map(str, arguments)]


def run(*arguments, stdin="", check=True, cwd=None, env=None):
    """Run `mt-NAME ...`; the result's stdout and stderr are text with line ends untouched."""
    result = subprocess.run(
        command_line(*arguments),
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env=ENVIRONMENT | (env or {}),
    )
    result.stdout = result.stdout.decode(errors="surrogateescape")
    result.stderr = result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == 0 or not check, result.stderr
    return result


def failure(*arguments, **options):
    """Run a command that must fail, and return its one line of error."""
    result = run(*arguments, check=False, **options)
    assert result.returncode > 0
    [line] = [line for line in result.stderr.splitlines() if ": error: " in line]
    assert result.stderr.endswith(line + "\n")
    return line


def answer_while_open(*arguments, line):
    """The first line that a command writes while its stdin is still open."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command_line(*arguments), env=ENVIRONMENT, **pipes) as process:
        watchdog = Timer(300, process.kill)
        watchdog.start()
        process.stdin.write(line.encode())
        process.stdin.flush()
        answer = process.stdout.readline().decode()
        watchdog.cancel()
    return answer
