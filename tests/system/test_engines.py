import pytest

from mtpipe.system.description import read_description
from mtpipe.system.engines.engine import Forced, Sentence
from mtpipe.system.engines.loading import load_engine
from tests.system.toy import write_system


def engine_of(folder, prepare="standard"):
    """It likes to jump, so that only walls and zones keep words in order."""
    ini = write_system(folder, prepare) / "moses.ini"
    text = ini.read_text().replace("limit]\n0", "limit]\n6")
    ini.write_text(text.replace("[weight]", "Distortion\n[weight]\nDistortion0= -1"))
    return load_engine(folder, read_description(folder), 1)


def orders(engine, sentence):
    return [b"".join(found.words).decode() for found in engine.n_best([sentence], 100)[0]]


@pytest.mark.parametrize("prepare", ["standard", "none"])
def test_forced_words_may_look_like_markup(tmp_path, prepare):
    wanted = [b'"', b"a||b", b"</x>", b"\\"]
    sentence = Sentence([b"<zone>", b"Hund", b"Katze"], [Forced(1, 2, wanted)], walls=[1, 2])
    [found] = engine_of(tmp_path / "system", prepare).translate([sentence])
    assert found.words == [b"<zone>", *wanted, b"cat"]


def test_walls_and_zones_bound_the_n_best_orders(tmp_path):
    engine, words = engine_of(tmp_path / "system"), b"a b c".split()
    assert len(set(orders(engine, Sentence(words)))) == 6
    assert sorted(orders(engine, Sentence(words, walls=[1]))) == ["abc", "acb"]
    assert sorted(orders(engine, Sentence(words, zones=[(0, 2)]))) == ["abc", "bac", "cab", "cba"]


def test_translating_explaining_and_listing_agree(tmp_path):
    engine = engine_of(tmp_path / "system")
    sentences = [Sentence(b"der rote Xy".split(), linked=True), Sentence([], linked=True)]
    lists = engine.n_best(sentences, 3)
    assert list(map(len, lists)) == [3, 1]
    for best, explained, found in zip(
        engine.translate(sentences), engine.explain(sentences), lists
    ):
        assert explained._replace(explanation=None) == best
        assert explained.explanation.target == [word.decode() for word in best.words]
        scores = [one.score for one in found]
        assert scores == sorted(scores, reverse=True) and scores[0] == pytest.approx(best.score)
