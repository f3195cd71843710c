"""Input beyond the limits in docs/formats.md is refused quickly, and in little memory."""

import gzip
import re
import resource
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from tests.calls import CALLS, enter_copy, inputs, invoke, output_of, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc for its memory cap")

SECONDS, MEMORY = 3, 1 << 30  # the decoder reserves half of that, and leaves it untouched
TMX = (
    '<tmx version="1.4"><header srclang="de"/><body><tu><tuv xml:lang="de"><seg>{}</seg></tuv>'
    '<tuv xml:lang="en"><seg>dog</seg></tuv></tu></body></tmx>'
)
XLIFF = (
    '<xliff version="1.2"><file source-language="de" target-language="en"><body>'
    "<trans-unit><source>{}</source><target>dog</target></trans-unit></body></file></xliff>"
)
LAUGHS = '<!DOCTYPE a [<!ENTITY e0 "ha">{}]>'.format(
    "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
)


@pytest.fixture(autouse=True)
def folder(tmp_path):
    with enter_copy(tmp_path):
        yield


@contextmanager
def capped():
    used = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]) << 10
    limits, start = resource.getrlimit(resource.RLIMIT_DATA), time.process_time()
    resource.setrlimit(resource.RLIMIT_DATA, (used + MEMORY, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)
    assert time.process_time() - start < SECONDS


def refusal(call):
    with capped():
        return invoke(call).error


@cache
def bomb(start=b""):
    """Two megabytes of gzip that hold a line of 2 GiB."""
    return gzip.compress(start) + gzip.compress(b"a" * (1 << 24)) * 128


@pytest.mark.parametrize("call", CALLS)
def test_an_endless_line_in_any_input(call):
    output_of(call)
    for name in inputs(call):
        if Path(name).is_file() and name != "aligner":
            whole = Path(name).read_bytes()
            write(name, bomb())
            assert re.search(rf"({name}|<stdin>)(:1: line|:) is over \d+ MiB", refusal(call))
            write(name, whole)


@pytest.mark.parametrize(
    "name, start",
    [
        *((name, "") for name in ("a.csv", "a.tsv", "a.srt", "a.sgm", "a.po", "a.mo", "a.html")),
        ("a.tmx", TMX.partition("{}")[0]),
        ("a.xlf", XLIFF.partition("{}")[0]),
    ],
)
def test_an_endless_document(name, start):
    write(f"{name}.gz", bomb(start.encode()))
    error = refusal(f"mt-import {name}.gz --language=de")
    assert re.search(rf"{name}.gz:.*(is over \d+ MiB|Resource limit|too long)", error)


@pytest.mark.parametrize("name, form", [("a.tmx", TMX), ("a.xlf", XLIFF)], ids=["tmx", "xliff"])
@pytest.mark.parametrize(
    "prolog, text",
    [(LAUGHS, "&e10;"), (LAUGHS, '<g id="&e10;">a</g>'), ("", "<g>" * 300 + "a" + "</g>" * 300)],
    ids=["entity", "entity in an attribute", "nesting"],
)
def test_xml_that_would_explode(name, form, prolog, text):
    write(name, prolog + form.format(text))
    assert name in refusal(f"mt-import {name} -s de -t en")


def test_xml_may_nest_deeply():
    write("a.tmx", TMX.format("<hi>" * 250 + "Hund" + "</hi>" * 250))
    assert output_of("mt-import a.tmx -s de -t en")[0] == b"Hund\tdog\n"


def test_html_may_nest_to_any_depth():
    write("a.html", "<div><b>" * 10_000 + "Hund" + "</i></div>" * 10_000)
    with capped():
        assert output_of("mt-split-sentences a.html")[0] == b"Hund\n"


MARKUP = {
    "100,000 words": "ab " * 5_000_000,
    "10,000 tags": "<a>" * 5_000_000,
    "10,000 walls": "<wall>" * 5000 + "a " * 100_000 + "</wall>" * 5000,
    "10,000 given translations": '<a translation="' + "b||" * 1_000_000 + '">a</a>',
    "1,000 zones": "<zone>" * 5000 + "a" + "</zone>" * 5000,
}


@pytest.mark.parametrize("limit", MARKUP)
def test_decoder_input(limit):
    output_of(call := "mt-decode -f moses.ini -xml-input exclusive < de")
    write("de", f"die Größe\n{MARKUP[limit]}\n")
    assert f"<stdin>:2: a line has over {limit};" in refusal(call)


def test_tags_that_never_end_take_linear_time():
    from mtpipe.formats import xml_input

    with capped():
        assert len(xml_input.parse(b'<a \\"""' * 30_000).words) == 30_001
