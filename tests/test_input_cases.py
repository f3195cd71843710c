"""The kinds of input that break translation tools, given to every command that they can reach.

What a kind means for one command's result is tested with that command.
"""

import gzip
import os
import re
import select
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.calls import (
    BY_LINE,
    CALLS,
    CORPUS,
    FILTER,
    PARALLEL,
    calls,
    demo,
    enter_copy,
    inputs,
    invoke,
    output_of,
    write,
    write_corpus,
)
from tests.support import ENVIRONMENT

MODELS = ["classes", "dictionary", "lm.arpa", "moses.ini", "phrase-table", "truecase.de"]
TEXTS = [*CORPUS, *MODELS, "reordering-table", "source-words", "system.json"]
AWKWARD = [
    *["a\u2028b", "c\x85d", "e\x0cf", "g\rh", "", "   ", "ein  hund\u00a0bellt"],
    "news | a|b ||| [x] <b> &amp;",
    "the <s> tag and <unk> and NULL </s>",
    "See https://example.org/a?b=1. %(name)s {0} <b>red</b>",
    "नमस्ते cafe\u0301 Příliš žluťoučký",
    "wholly unseen xyzzy",
]
_clean = {}


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with enter_copy(tmp_path / "l'été dernier"):
        yield


@pytest.fixture
def clean(call):
    """What the call writes for the files as they are."""
    if call not in _clean:
        _clean[call] = output_of(call)
    return _clean[call]


def each(cases):
    return pytest.mark.parametrize("call", cases)


def resave(names, change):
    for name in names:
        write(name, change(Path(name).read_bytes()))


def renamed(call, names):
    return " ".join(names.get(word, word) for word in call.split())


def assert_keeps_lines(call, lines):
    stdout, _ = output_of(call)
    assert stdout.count(b"\n") == lines or BY_LINE not in CALLS[call]
    assert not re.search(rb"(?i)\b(nan|inf)\b", stdout)


@each(CALLS)
def test_windows_files_with_no_last_newline(call, clean):
    resave(TEXTS, lambda data: b"\xef\xbb\xbf" + data.removesuffix(b"\n").replace(b"\n", b"\r\n"))
    assert output_of(call) == clean


@each(CALLS)
def test_gzipped_and_read_once_input_on_eight_threads(call, clean):
    names = {}
    with ExitStack() as pipes:
        for name in set(inputs(call)) & set(TEXTS) - {"moses.ini"}:
            reader, writer = os.pipe()
            os.write(writer, gzip.compress(Path(name).read_bytes()))
            os.close(writer)
            names[name] = pipes.enter_context(open(reader, "rb"))
        piped = renamed(call, {name: f"/dev/fd/{pipe.fileno()}" for name, pipe in names.items()})
        assert output_of(piped, threads=8) == clean


@each(calls(reading="de"))
def test_other_encodings_must_be_named(call, clean):
    text = Path("de").read_text("utf-8")
    write("de", text.encode("utf-16"))
    assert re.search(r"(de|<stdin>):1: .*--encoding", invoke(call).error)
    write("de", text.encode("cp1252"))
    line = text.count("\n", 0, re.search("[^\0-\x7f]", text).start()) + 1
    assert re.search(rf"(de|<stdin>):{line}: .*--encoding", invoke(call).error)
    resave(["en", "dictionary"], lambda data: data.decode().encode("cp1252"))
    assert output_of(call, "--encoding=cp1252") == clean


@each(calls(PARALLEL))
def test_unequal_files(call):
    lines = Path("de").read_bytes().count(b"\n")
    resave(["de"], lambda data: data + b"mehr\n")
    error = invoke(call).error
    assert f"de has {lines + 1}" in error and re.search(rf"(en|tags) has {lines}\b", error)


@each(calls(reading="de"))
def test_awkward_lines_stay_in_step(call):
    source = [*demo("de"), *AWKWARD, "", "eine Seite"]
    write_corpus(source, [*demo("en"), *AWKWARD, "one side", ""])
    assert_keeps_lines(call, len(source))


@each(calls(reading="de"))
def test_long_lines_and_repeats_are_quick(call, clean):
    long = ["." * 16_000, " ".join("." * 16_000), "die Größe " * 1000 + "4711"]
    write_corpus([*demo("de"), *long], [*demo("en"), *long])
    start = time.process_time()
    assert_keeps_lines(call, len(demo("de")) + len(long))
    assert time.process_time() - start < 10


@pytest.mark.parametrize("lines", [[], [""], [" ", ""]], ids=["no lines", "empty", "blank"])
@each(calls(reading="de"))
def test_input_without_words_gives_a_result_or_a_reason(call, lines):
    write_corpus(lines, lines)
    result = invoke(call)
    if result.status:
        assert result.error and FILTER not in CALLS[call]
    elif BY_LINE in CALLS[call]:
        assert result.stdout.count(b"\n") == len(lines)


@each(calls(FILTER))
def test_filters_answer_while_their_input_is_open(call, clean):
    def converse(questions, answers):
        with open(questions, "wb", 0) as pipe:
            pipe.write(Path("de").read_bytes().partition(b"\n")[0] + b"\n")
            return select.select([answers], [], [], 60)[0] and os.read(answers, 10_000)

    (reader, questions), (answers, writer) = os.pipe(), os.pipe()
    with ThreadPoolExecutor() as pool, open(reader) as stdin, open(writer, "w") as stdout:
        answer = pool.submit(converse, questions, answers)
        output_of(renamed(call, {"de": "-"}), threads=2, stdin=stdin, stdout=stdout)
    os.close(answers)
    assert answer.result() == clean[0].partition(b"\n")[0] + b"\n"


@each(CALLS)
def test_a_closed_output_ends_the_command_quietly(call, clean):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as stdout:
        messages = invoke(call, stdout=stdout).messages
    assert not [message for message in messages if message.startswith("error")]


def test_locale_changes_nothing():
    text = [*demo("de"), "Příliš žluťoučký kůň"]
    write_corpus(text, text)
    script = "from tests.calls import *; print(list(map(output_of, CALLS)))"
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    found = subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT | plain)
    assert found.decode() == f"{list(map(output_of, CALLS))}\n"
