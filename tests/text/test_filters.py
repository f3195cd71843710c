"""The habits of the filters, as commands."""

import gzip
import shlex
import subprocess

import pytest

from tests.support import ENVIRONMENT, answer_while_open, command_line, failure, run

FILTERS = [["mt-tokenize"], ["mt-detokenize"], ["mt-truecase", "undo"]]


@pytest.mark.parametrize("command", FILTERS)
def test_only_lf_ends_a_line(command, tmp_path):
    data = "a\u2028b\nc\x85d\ne\x0cf\ng\rh\n".encode()
    (tmp_path / "plain").write_bytes(data)
    (tmp_path / "packed.gz").write_bytes(gzip.compress(data))
    output = run(*command, tmp_path / "plain", "-", tmp_path / "packed.gz", stdin=data).stdout
    lines = output.split("\n")[:-1]
    assert len(lines) == 12 and lines[:4] == lines[4:8] == lines[8:]


def test_windows_file_in_the_c_locale():
    windows = "\ufeffKůň.\r\n\r\n  \r\nKonec".encode()
    assert run("mt-tokenize", stdin=windows, env={"LC_ALL": "C"}).stdout == "Kůň .\n\n\nKonec\n"


def test_other_encodings():
    latin = "ok\nété!\n".encode("latin-1")
    assert "<stdin>:2: not valid utf-8" in failure("mt-tokenize", stdin=latin)
    assert run("mt-tokenize", "--encoding", "latin-1", stdin=latin).stdout == "ok\nété !\n"


@pytest.mark.parametrize("command", FILTERS)
def test_answers_while_stdin_is_open(command):
    assert answer_while_open(*command, line="Hello\n") == "Hello\n"


def test_processes_keep_the_order_and_stop_quietly(tmp_path):
    filler = " word" * 20
    (tmp_path / "in").write_text("".join(f"{i}{filler}!\n" for i in range(40_000)))
    expected = "".join(f"{i}{filler} !\n" for i in range(40_000))
    assert run("mt-tokenize", "--threads", 8, tmp_path / "in").stdout == expected
    script = shlex.join(command_line("mt-tokenize", "--threads", 2, tmp_path / "in"))
    result = subprocess.run(
        script + " | head -n 25000 | wc -l", shell=True, env=ENVIRONMENT, capture_output=True
    )
    assert (int(result.stdout), result.stderr) == (25_000, b"")
