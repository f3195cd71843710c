"""The cache, seen through a small compiled module in a copy of the package."""

import os
import shutil
import subprocess
import sys

import pytest

from mtpipe.jit import cache
from tests.support import ENVIRONMENT, ROOT

CALLEE = "from mtpipe.jit import kernel\n@kernel\ndef answer():\n    return {}\n"
CALLER = """from mtpipe.callee import answer
from mtpipe.jit import compiled
@compiled
def ask(offset):
    return answer() + offset
"""
SCRIPT = """import logging, mtpipe.caller
logging.basicConfig(level=logging.INFO)
print(mtpipe.caller.ask(0))"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "first" / "mtpipe"
    shutil.copytree(ROOT / "mtpipe" / "jit", folder / "jit")
    shutil.copy(ROOT / "mtpipe" / "progress.py", folder)
    for name, text in {"__init__": "", "callee": CALLEE.format(1), "caller": CALLER}.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def ask(package, **variables):
    """The answer, whether it had to be compiled, and what else was said."""
    places = {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(package.parent.parent)}
    result = subprocess.run(
        [sys.executable, "-BPc", SCRIPT],
        env=ENVIRONMENT | places | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    said = result.stderr.splitlines()
    others = [line for line in said if "compiling for this machine" not in line]
    return int(result.stdout), len(others) < len(said), *others


def test_copies_share_code_until_a_callee_changes(package, tmp_path):
    assert ask(package) == (1, True)
    copy = shutil.copytree(package, tmp_path / "second" / "mtpipe")
    assert ask(copy) == (1, False)
    (copy / "callee.py").write_text(CALLEE.format(2))
    assert ask(copy) == (2, True)


def test_each_kind_of_cpu_keeps_its_own_code(package):
    assert ask(package) == ask(package, NUMBA_CPU_NAME="generic") == (1, True)
    assert ask(package) == (1, False)


def test_a_damaged_file_is_replaced(package, tmp_path):
    ask(package)
    [path] = (tmp_path / "mtpipe").iterdir()
    data = path.read_bytes()
    code = data.index(b"ELF" if b"ELF" in data else b"__text") + 100
    for damaged in (data[:1000], data[:code] + bytes(200) + data[code + 200 :]):
        path.write_bytes(damaged)
        assert ask(package) == (1, True)
    assert ask(package) == (1, False)


def test_an_unwritable_cache_costs_a_warning(package):
    answer, compiled, warning = ask(package, XDG_CACHE_HOME=str(package / "caller.py"))
    assert (answer, compiled) == (1, True) and "set XDG_CACHE_HOME" in warning


@pytest.mark.parametrize(("room", "kept"), [(100, ["0", "1", "29"]), (25, ["0", "1"])])
def test_old_and_surplus_files_are_removed(tmp_path, monkeypatch, room, kept):
    monkeypatch.setattr(cache, "CACHE", tmp_path)
    monkeypatch.setattr(cache, "MOST_BYTES", room)
    for days in (0, 1, 29, 31):
        path = tmp_path / f"{days}.jit"
        path.write_bytes(bytes(10))
        os.utime(path, (0, path.stat().st_mtime - days * 24 * 3600))
    cache._remove_stale()
    assert sorted(path.stem for path in tmp_path.iterdir()) == kept
