import gzip
import random
from itertools import islice

import pytest

from mtpipe.files import join_lines
from mtpipe.text.reversible import ReversibleTokenizer, restore
from tests.support import SHARED, failure, needs_shared, run


def test_command():
    text = "Hello, (big)\tworld.  \n\n 病毒是ﬁne￭ &amp;\n"
    tokens = run("mt-tokenize", "--reversible", stdin=text).stdout
    assert tokens.startswith("Hello ￭, (￭ big ￭) ￭&#9;￭ world ￭. ￭&#32;&#32;\n\n")
    assert run("mt-detokenize", "--reversible", stdin=tokens).stdout == text
    assert "only with -l" in failure("mt-tokenize", "--reversible", "--lowercase")


@pytest.mark.parametrize("language", [None, "de", "sw", "zh"])
def test_any_line_comes_back(language):
    parts = [*"  \t\xa0\u200b\xad\ufeff\x07\r\u2028\u0301\u200d.,'’\"-&;#<>|[{%￭\ufffc😀中文ไทยe5"]
    parts += ["&#32;", "&amp;", "&#9;", "<a  b='c'>", "{{ x }}", "Mr", "www.a.org", "@-@", "가"]
    rng = random.Random(1)
    data = join_lines("".join(rng.choices(parts, k=rng.randrange(10))) for _ in range(3000))
    tokens = ReversibleTokenizer(language)(data)
    assert restore(tokens) == data
    assert all(line == " ".join(line.split()) for line in tokens.decode().split("\n"))


@needs_shared
def test_real_lines_come_back():
    for path in sorted(SHARED.glob("data/tico19/*/dev.*.gz")):
        with gzip.open(path) as file:
            data = b"".join(islice(file, 100))
        assert restore(ReversibleTokenizer(path.suffixes[0][1:])(data)) == data
