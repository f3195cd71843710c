import gc
import math
from collections import Counter

import pytest

from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.translations import Wanted
from mtpipe.text.escapes import unescape
from tests.decoder.toy import arpa
from tests.support import failure

INI = """\
[feature]
PhraseDictionaryMemory name=TM num-features=2 path=table
KENLM name=LM path=lm.arpa
Distortion
Lexicon path=lexicon.tsv
[weight]
TM= 0.1 0.1
LM= 0.01
Distortion0= 1
Lexicon0= 0.01 0.02 1 -5 2 0.1
"""
TABLE = {"casa": "xobo", "la": "ja", "volver": "jo&apos;ríti", "7": "7", "ver": "oin"}
LINKS = [
    *(("casa", "xobo", 9), ("casa", "", 1), ("volver", "jo&apos;ríti", 3), ("volvió", "joke", 1)),
    *(("la", "ja", 2), ("la", "", 8), ("de", "", 7), ("de", "ja", 1), ("7", "", 9), ("", "iki", 4)),
    *(("ver", "", 2), ("ver", "oin", 2), ("1234a", "ja", 5)),
]


@pytest.fixture
def ini(tmp_path):
    (tmp_path / "table").write_text("".join(f"{f} ||| {e} ||| 0.5 0.5\n" for f, e in TABLE.items()))
    words = ["<s>", "</s>", "<unk>", *TABLE.values()]
    (tmp_path / "lm.arpa").write_text(arpa({(word,): (-1, 0) for word in words}))
    (tmp_path / "lexicon.tsv").write_text("".join(f"{f}\t{e}\t1\t1\t{n}\n" for f, e, n in LINKS))
    (tmp_path / "moses.ini").write_text(INI)
    return tmp_path / "moses.ini"


@pytest.mark.parametrize(
    "source, target",
    [
        ("volvemos", "jo&apos;ríti"),
        ("vólvio", "joke"),  # the longest stem counts most, whatever its accents
        ("Volvo", "Volvo"),
        ("volar 1234b", "volar 1234b"),  # too short a stem, and no word
        ("la casa de la casa", "xobo xobo"),
        ("7 ver casa", "7 oin xobo"),  # a number, a word that is too rare, and one mostly linked
        ("la", "ja"),
        ("de la .", "ja ja ."),
    ],
)
def test_guesses_and_spare_words(ini, source, target):
    assert Decoder.load(ini).translate(f"{source}\n".encode()).decode() == f"{target}\n"


def test_a_given_translation_is_never_left_out(ini):
    decoder = Decoder.load(ini, xml_input="exclusive")
    assert decoder.translate(b'<n translation="X"> la </n> la casa\n') == b"X xobo\n"


def ngrams(word):
    word = unescape(word)
    return [word[i : i + n] for n in range(1, 7) for i in range(len(word) - n + 1)]


def test_values_are_those_of_the_definition(ini):
    corpus = [target for _, target, count in LINKS for _ in range(count)]
    counts = Counter(ngram for word in corpus for ngram in ngrams(word))
    letters = len(unescape("".join(corpus)))
    ini.write_text(INI.replace("1 -5 2", "0.1 -0.1 0.2"))
    decoder = Decoder.load(ini)
    [found] = decoder.translations("la Volvimos ñandú\n".encode(), Wanted(20))
    assert {"joke ñandú", "ja Volvimos ñandú"} <= set(map(bytes.decode, found.texts))
    for text, values, score in zip(found.texts, found.values, found.scores):
        words = text.decode().split()
        typical = sum(1 - math.exp(-60 * counts[g] / letters) for w in words for g in ngrams(w))
        guessed, dropped = "Volvimos" not in words, "ja" not in words
        spelling = len(unescape("".join(words))) / 5, typical / 6
        expected = [*spelling, +guessed, +guessed, +dropped, dropped * math.log(8 / 11)]
        assert values[decoder.config.columns["Lexicon0"]] == pytest.approx(expected, abs=1e-4)
        assert values @ decoder.config.weights == pytest.approx(score)


@pytest.mark.parametrize(
    "line", ["la\tja", "la\tj a\t1\t1\t1", "la\tja\t1\t1\t0", "la\tja\t1\t1\t²"]
)
def test_a_damaged_lexicon_is_named(ini, line):
    (ini.parent / "lexicon.tsv").write_text(f"casa\txobo\t1\t1\t1\n{line}\n")
    assert "lexicon.tsv:2" in failure("mt-decode", "-f", ini, stdin="la\n")


def test_a_decoder_frees_its_options_without_the_garbage_collector(ini):
    """Tuning makes a decoder for each round, and a cache may hold hundreds of megabytes."""

    def caches():
        return sum(type(one) is OptionCache for one in gc.get_objects())

    decoder = Decoder.load(ini)
    decoder.translate(b"la casa\n")  # compiling may leave references behind
    gc.disable()
    try:
        before = caches()
        decoder.with_weights(decoder.config.weights).translate(b"la casa\n")
        assert caches() == before
    finally:
        gc.enable()
