"""Factored models, against the obvious expansion and as commands."""

import pytest

from mtpipe.decoder import expansion
from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from mtpipe.errors import UserError
from tests.decoder.factored import Factored, pick
from tests.support import failure, run

WIDE = {"stack": 5000, "beam_threshold": 0}
MAPPINGS = [
    ([["T 2"]], ()),
    ([["T 0", "G 0"]], ()),
    ([["T 0", "G 0", "T 1"]], ()),
    ([["T 1", "G 2", "G 1"]], ()),
    ([["T 0", "T 4", "G 2"]], ()),
    ([["T 3"], ["T 4", "G 1"], ["T 3", "T 1"]], ()),
    ([["T 3"], ["T 2"], ["T 0", "T 4"]], (0, 1, 2)),
]


def spelt(words, factors=(0, 1), delimiter="|"):
    return " ".join(map(delimiter.join, pick(words, factors)))


@pytest.mark.parametrize("paths, backoff", MAPPINGS)
@pytest.mark.parametrize("seed", range(4))
def test_paths_equal_the_obvious_expansion(tmp_path, monkeypatch, paths, backoff, seed):
    monkeypatch.setattr(expansion, "_TOGETHER", 4)
    model = Factored(seed, paths, backoff, limit=seed % 3, enough=1 + seed // 2 * 2)
    delimiter = "++" if seed % 2 else "|"
    sources = [model.sentence(size) for size in (3, 1, 0, 2)]
    lines = "".join(f"{spelt(source, delimiter=delimiter)}\n" for source in sources)
    decoder = Decoder.load(model.write(tmp_path, delimiter), report_all_factors=True, **WIDE)
    for source, found in zip(sources, decoder.translations(lines.encode(), Wanted(60, False))):
        expected = model.translations(source)
        assert found.scores == pytest.approx([own.score for own in expected[:60]], abs=1e-3)
        scores = {}
        for words, score in expected:
            scores.setdefault(spelt(words, (0, 1, 2), delimiter), []).append(score)
        for text, score in zip(found.texts, found.scores):
            assert pytest.approx(score, abs=1e-3) in scores[text.decode()]


def test_a_step_keeps_only_so_many_options(tmp_path):
    model = Factored(1, [["T 1", "G 2", "G 1"]])
    ini, line = model.write(tmp_path), b"a|m b|n\n"
    every, few = (
        Decoder.load(ini, max_partial_trans_opt=most, **WIDE).translations(line, Wanted(999, False))
        for most in (0, 2)
    )
    assert 0 < len(few[0].scores) <= 2 * 2 + 2 < len(every[0].scores)
    assert all(pytest.approx(score) in every[0].scores for score in few[0].scores)


@pytest.fixture
def model():
    return Factored(2, [["T 0", "G 0", "T 1"]])


def test_commands(model, tmp_path):
    ini, source = model.write(tmp_path), model.sentence(4)
    best, line = model.translations(source)[0].words, f"{spelt(source)}\n"
    run("mt-compile", ini, tmp_path / "compiled")
    (tmp_path / "G0").unlink()
    decode = "mt-decode", "-f", tmp_path / "compiled/moses.ini"
    assert run(*decode, stdin=line).stdout == spelt(best, (0,)) + "\n"
    shown = run(*decode, "-output-factors", 2, 0, "-output-factor-delimiter", "_/", stdin=line)
    assert shown.stdout == spelt(best, (2, 0), "_/") + "\n"
    assert ":2: b lacks factors of [input-factors]" in failure(*decode, stdin=f"{line}a|m b\n")
    spaced = "-output-factors", 2, 0, "-output-factor-delimiter", " / "
    assert "holds white space" in failure(*decode, *spaced, stdin=line)


@pytest.mark.parametrize("epsilon", ["*EPS*", "*EPS*|*EPS*", "*EPS*|m"])
@pytest.mark.parametrize("kind", ["1", "2"])
def test_an_epsilon_may_have_factors(model, tmp_path, kind, epsilon):
    ini, tokens = model.write(tmp_path), ["a|m", epsilon, "b|n"]
    network = "".join(f"{token} 1\n" for token in tokens)
    plf = "(" + "".join(f"(('{token}',1,1),)," for token in tokens) + ")\n"
    decoder = Decoder.load(ini, inputtype=kind)
    [found] = decoder.translations((network if kind == "1" else plf).encode(), Wanted(phrases=True))
    [plain] = Decoder.load(ini).translations(b"a|m b|n\n", Wanted())
    assert found.inputs == [b"a|m b|n"] and found.texts == plain.texts


def test_punctuation_is_known_by_its_word(model, tmp_path):
    decoder = Decoder.load(model.write(tmp_path), monotone_at_punctuation=True)
    assert decoder.inputs.read(b"a|m b|n ,|m c|n\n").markup[0].walls == [2, 3]


def test_lists_are_distinct_in_what_is_output(model, tmp_path):
    source = model.sentence(4)
    decoder = Decoder.load(model.write(tmp_path), output_factors=(2,), **WIDE)
    [found] = decoder.translations(f"{spelt(source)}\n".encode(), Wanted(999))
    texts = {spelt(words, (2,)).encode() for words, _ in model.translations(source)}
    assert sorted(found.texts) == sorted(texts)


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("moses.ini", "0 G 0", "0 G 1", "0 G 1 in .mapping. names no table"),
        ("moses.ini", "0 T 1\n", "", "T1 is in no path"),
        ("moses.ini", "0 T 0\n0 G 0", "0 G 0\n0 T 0", "no earlier step .* of G0"),
        ("moses.ini", "0 T 1", "1 T 1", "factor 0 is the word"),
        ("moses.ini", "0 T 1", "0 T 1\n1 T 0", "is not made by every path"),
        ("moses.ini", "factor=2\n", "factor=3\n", "factor=3 is not made by every path"),
        ("moses.ini", "factor=2\n", "factor=1,2\n", "scores one factor"),
        ("moses.ini", "output-factor=1,2", "output-factor=1,1", "must list different factors"),
        ("moses.ini", "0\n1\n", "0\n", "input-factor=1 is not in .input-factors."),
        ("moses.ini", "backoff]", "backoff]\nall", "takes a number of words"),
        ("moses.ini", "[weight]", "[output-factors]\n5\n[weight]", "output factor 5"),
        ("moses.ini", "name=T1", "name=T1 own-reordering=1", "needs a LexicalReordering with 6"),
        ("G0", "\n", "\nu p|r\n", "G0:2: expected two tokens and 1 probabilities"),
        ("G0", "\n", "\nu p|r -1\n", "G0:2: expected two tokens"),
        ("G0", "\n", "\nu p 1\n", "G0:2: a token has too few factors"),
    ],
)
def test_faults(model, tmp_path, file, old, new, message):
    ini = model.write(tmp_path)
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new, 1))
    with pytest.raises(UserError, match=message):
        Decoder.load(ini).translate(b"a|m\n")
