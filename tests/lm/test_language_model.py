import pickle

import pytest

from mtpipe import LanguageModel, UserError
from tests.lm.reference import kneser_ney, random_text, sentence_score

TEXT = random_text(0, 200, 30)
LINES = random_text(1, 50, 35).splitlines()
ODD = [
    "",
    " \t",
    "w1\nw2\r\n",
    "w1\vw2\fw0",
    "w1 </s>",
    "<s> w1 <unk>",
    "w1\xa0w2 žluť",
    "w1\x1cw2",
]


@pytest.fixture(scope="module")
def model():
    return LanguageModel.train(iter(TEXT.splitlines()), order=3)


def test_trains_from_sentences_or_a_file(model, tmp_path):
    expected = kneser_ney(TEXT, 3, [0] * 3)
    assert model.scores(LINES) == pytest.approx([sentence_score(expected, x) for x in LINES])
    (tmp_path / "text").write_text(TEXT)
    assert LanguageModel.train(tmp_path / "text", order=3).score("w1") == model.score("w1")


@pytest.mark.parametrize("bos", [True, False])
@pytest.mark.parametrize("eos", [True, False])
def test_gives_kenlms_results(model, tmp_path, bos, eos):
    model.save(tmp_path / "bin")
    theirs = pytest.importorskip("kenlm").Model(str(tmp_path / "bin"))
    lines = LINES + ODD
    for line in [*lines, b"w1 \xff w2"]:
        assert model.score(line, bos, eos) == theirs.score(line, bos, eos)
        assert list(model.full_scores(line, bos, eos)) == list(theirs.full_scores(line, bos, eos))
        assert model.perplexity(line) == theirs.perplexity(line)
    assert model.scores(lines, bos, eos).tolist() == [theirs.score(x, bos, eos) for x in lines]
    assert [word in model for word in ["w1", "<s>", *ODD]] == [
        x in theirs for x in ["w1", "<s>", *ODD]
    ]
    assert model.order == theirs.order


def test_a_batch_has_a_score_for_each_item(model):
    lines = [*ODD, "w1\0w2"] * 700
    assert model.scores(lines, threads=3).tolist() == [model.score(line) for line in lines]
    assert model.scores([]).tolist() == []


def test_saved_and_pickled_models_score_alike(model, tmp_path):
    assert pickle.loads(pickle.dumps(model)).score("w1 w2") == model.score("w1 w2")
    model.save(tmp_path / "small", compact=True)
    found = LanguageModel.load(tmp_path / "small").scores(LINES)
    assert found.sum() == pytest.approx(model.scores(LINES).sum(), rel=0.002)


def test_wrong_items_and_settings_are_named(model):
    for call in (model.scores, LanguageModel.train):
        with pytest.raises(TypeError, match=r"\[1\] is float"):
            call(["a", float("nan"), "b"])
    with pytest.raises(TypeError, match="NoneType"):
        model.full_scores(None)
    with pytest.raises(UserError, match="order"):
        LanguageModel.train(["a"], order=0)
    with pytest.raises(UserError, match="no words"):
        LanguageModel.train([])
