import random
import time

import pytest

from mtpipe.text.sentences import split_sentences
from tests.support import answer_while_open, failure, run


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Mr. Smith paid $3.50 at www.example.org/a.html.|Did he?|Yes!"),
        ("en", "It's late.|It's dark.|The dogs' food is gone."),
        ("en", 'He said: "Go.|Now."|Then he left.'),
        ("en", '"Stop!" she cried.|Nobody did.'),
        ("en", "2.1. Supported hardware"),
        ("en", "it is lower-cased .|it is tokenised ."),
        ("de-AT", "Im 19. Jahrhundert kam z. B. Dr. Müller.|Er blieb bis 1890.|Dann ging er."),
        ("fr", "M. Dupont dit : « Non.|Jamais. »|Il part !"),
        ("cs", "Přišel 16. října.|Pak odešel."),
        ("zh", "你好。|再见！"),
        ("hi", "नमस्ते।|आप कैसे हैं?"),
        ("unknown", "One.|Two."),
    ],
)
def test_boundaries(language, marked):
    assert split_sentences(marked.replace("|", " "), language) == marked.split("|")


def test_only_white_space_changes():
    rng = random.Random(1)
    parts = [*".!?…。\"'«»“”()*  \n\u2028\xa0", ". ", "Mr", "a", "É", "12", "好", "e\u0301", "😀"]
    for _ in range(3000):
        text = "".join(rng.choices(parts, k=rng.randrange(25)))
        sentences = split_sentences(text, rng.choice(["en", "de", "fr", "ja", "el", "ru"]))
        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert all(sentences)


@pytest.mark.parametrize("unit", [".", ". ", "A. ", '"No. ', "(", "It's. ", "1. a"])
def test_repeats_take_linear_time(unit):
    start = time.process_time()
    split_sentences(unit * 16_000, "en")
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "One.\nTwo.\n\nThree.\n\nFour.\n"),
        (["--mark", "<p>"], "One.\nTwo.\n<p>\nThree.\n<p>\nFour.\n"),
        (["--no-marks"], "One.\nTwo.\nThree.\nFour.\n"),
        (["--paragraphs", "blank"], "One.\nTwo.\nThree.\n\nFour.\n"),
    ],
)
def test_command_keeps_paragraphs(options, expected):
    text = "\ufeffOne.\xa0 Two.\r\nThree.\r\n\r\n\r\nFour."
    assert run("mt-split-sentences", *options, stdin=text).stdout == expected


def test_command_answers_an_open_pipe():
    line = "This is the first sentence of two. And this is the second.\n"
    assert answer_while_open("mt-split-sentences", line=line) == line[:34] + "\n"


def test_command_asks_for_the_encoding():
    assert "<stdin>:1" in failure("mt-split-sentences", stdin="Grüße.".encode("latin-1"))
