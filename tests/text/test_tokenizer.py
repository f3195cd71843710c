import gzip
import random
import time
import unicodedata
from itertools import islice

import pytest
from sacremoses import MosesTokenizer

import mtpipe
from mtpipe.files import join_lines
from mtpipe.text.protected import PROTECTED
from mtpipe.text.tokenizer import Tokenizer
from tests.support import SHARED, needs_shared


def tokenize(lines, language="en", **options):
    return Tokenizer(language, **options)(join_lines(lines)).decode().split("\n")[:-1]


def by_sacremoses(lines, language):
    rules = MosesTokenizer(language)
    return [" ".join(rules.tokenize(line)) for line in lines]


@pytest.mark.parametrize("language", ["en", "fr", "de"])
def test_agrees_with_sacremoses_on_random_text(language):
    parts = [
        *"...,,''   \t\u00a0-\"(|5sa",
        "No",
        "Mr",
        "Ärger",
        "été",
        "中",
        "bzw",
        "xq",
        "42",
        "\x07",
    ]
    generator = random.Random(1)
    lines = ["".join(generator.choices(parts, k=generator.randrange(12))) for _ in range(4000)]
    assert tokenize(lines, language) == by_sacremoses(lines, language)


@needs_shared
@pytest.mark.parametrize("language", ["fr", "de", "cs"])
def test_agrees_with_sacremoses_on_news(language):
    path = SHARED / f"data/wmt-news/newstest2013.{language}-en.{language}.gz"
    with gzip.open(path, "rt", encoding="utf-8") as file:
        lines = [line.rstrip("\n") for line in islice(file, 500) if not PROTECTED.search(line)]
    assert tokenize(lines, language) == by_sacremoses(lines, language)


@pytest.mark.parametrize(
    "raw, expected",
    [
        ("नमस्ते, cafe\u0301!", "नमस्ते , café !"),
        ("ẹ́kọ́ за́мок می\u200cخواهم", "ẹ́kọ́ за́мок می\u200cخواهم"),
        ("ok👩\u200d💻!", "ok 👩\u200d💻 !"),
        ("\ta\u00a0b  c\u2009d\u200be hy\u00adphen ", "a b c d e hyphen"),
        ("a|b ||| [x]", "a &#124; b &#124; &#124; &#124; &#91; x &#93;"),
        ("<s> &amp; R&D", "&lt;s&gt; &amp;amp; R &amp; D"),
        ("DOTMULTI..", "DOTMULTI .."),
        ("See https://example.org/a?b=1.", "See https://example.org/a?b=1 ."),
        ("(www.a.org/x_(y)), a.b@c.de.", "( www.a.org/x_(y) ) , a.b@c.de ."),
        ("%(name)s, %1$s: %.2f {0} ${a.b}!", "%(name)s , %1$s : %.2f {0} ${a.b} !"),
        ("100%ig 5% off", "100 % ig 5 % off"),
        ('<a href="x">{{ n }}</a>', "&lt;a&#32;href=&quot;x&quot;&gt; {{&#32;n&#32;}} &lt;/a&gt;"),
        ("x<y and z>w", "x &lt; y and z &gt; w"),
    ],
)
def test_cases(raw, expected):
    assert tokenize([raw]) == [expected]


def test_nfd_is_read_as_nfc():
    line = "Žluťoučký kůň atd. úpěl. Ódy, č. 5."
    assert tokenize([unicodedata.normalize("NFD", line)], "cs") == tokenize([line], "cs")


def test_options():
    assert tokenize(["See WWW.A.org {Name}"], lowercase=True) == ["see WWW.A.org {Name}"]
    assert tokenize(["Don’t ‘go’"], escaped=False, plain_apostrophes=True) == ["Don 't ‘ go ’"]
    assert tokenize(["l'eau"], "FR_ca", escaped=False) == ["l' eau"]


@pytest.mark.parametrize(
    "unit", [".", ". ", "a.", "<a ", "<a b=", "{", "{%", "%(", "a@", "www.", "http://(", "' ", "&a"]
)
def test_repeats_take_linear_time(unit):
    tokenizer = Tokenizer("en", escaped=False)
    start = time.process_time()
    tokens = tokenizer(join_lines([unit * 16_000])).decode()
    assert time.process_time() - start < 3
    assert "".join(tokens.split()) == unit.replace(" ", "") * 16_000


@pytest.mark.parametrize(
    "language, raw, expected",
    [
        ("zh", "病毒是www.a.org/病毒，对。", "病毒 是 www.a.org/病毒 ， 对 。"),
        (None, "I don't know 冠状病毒", "I don &apos;t know 冠状 病毒"),
        ("eng", "don't", "don &apos;t"),
        ("fi", "EU:n Huom:Tämä", "EU:n Huom : Tämä"),
        ("sw", "ng'ombe 'sawa'", "ng&apos;ombe &apos; sawa &apos;"),
    ],
)
def test_languages(language, raw, expected):
    assert tokenize([raw], language) == [expected]


def test_systems_of_the_first_format_get_the_tokens_that_they_were_trained_on():
    lines = ["Ng'ombe EU:n 冠状病毒 서울 ik+"]
    for language in ("sw", "fi", "zh"):
        assert tokenize(lines, language, sacremoses_only=True) == by_sacremoses(lines, language)


def test_normal_form():
    raw = ["S_chließen", "„ﬁx“ <b>ａ‑b</b> <file>\u200e", "max_size R&D", "開く(_O)..."]
    assert tokenize(raw, None, normalize=True, escaped=False) == [
        *("Schließen", '" fix " a-b <file>', "max _ size R & D", "開く ...")
    ]


def test_case_follows_the_language():
    assert tokenize(["IŞIK İÇİN."], "tr", lowercase=True) == ["ışık için ."]


def test_python_calls():
    tokens = mtpipe.tokenize(["Don't <a href='x'>go</a>,\nR&D!", ""], "en")
    assert tokens == [["Don", "'t", "<a href='x'>", "go", "</a>", ",", "R", "&", "D", "!"], []]
    assert mtpipe.detokenize([["Don", "'t", "go", "!"], []]) == ["Don't go!", ""]
    with pytest.raises(TypeError, match=r"texts\[1\]"):
        mtpipe.tokenize(["a", None])
