import math

import pytest

from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from tests.support import run

TOKENS = "the_das house_alte_haus of old_alte\n\nyes_ja\n"


@pytest.fixture
def corpus(tmp_path):
    texts = ("das alte haus\nx\nja\n", "the house of old\n\nyes\n", "2-1 0-0 1-3 1-1 0-0\n\n0-0\n")
    for name, text in zip("stl", texts):
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in "stl"]


def test_tokens(corpus):
    assert run("mt-links", "bilingual", *corpus).stdout == TOKENS


def test_decoder_spells_tokens_as_training_does(corpus, tmp_path):
    run("mt-phrases", *corpus, "-o", tmp_path)
    run("mt-lm", "train", "-o", 3, "--arpa", tmp_path / "lm", stdin=TOKENS)
    (tmp_path / "moses.ini").write_text(
        "[feature]\nKENLM name=LM bilingual=1 path=lm\n"
        "PhraseDictionaryMemory name=TM num-features=4 path=phrase-table.gz\n"
        "[weight]\nLM= 1\nTM= 0 0 0 0\n"
    )
    [found] = Decoder.load(tmp_path / "moses.ini").translations(b"das alte haus\n", Wanted())
    log10 = float(run("mt-lm", "score", tmp_path / "lm", stdin=TOKENS).stdout.split()[0])
    assert found.texts == [b"the house of old"]
    assert found.values[0, 0] == pytest.approx(log10 * math.log(10), abs=1e-4)


def test_a_long_token_is_cut_between_characters(corpus):
    for path, text in zip(corpus, ("ក" * 100 + "\n" * 2, "ab\n" + "あ" * 100 + "\n", "0-0\n\n")):
        path.write_text(text)
    tokens = run("mt-links", "bilingual", "--no-segment", *corpus).stdout.split()
    assert tokens == ["ab_" + "ក" * 84, "あ" * 85]
