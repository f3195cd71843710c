import math
import unicodedata

import numpy as np
import pytest

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.formats import arrays
from mtpipe.formats.bitext import from_strings
from mtpipe.wordalign.aligner import WordAligner
from mtpipe.wordalign.corpus import Corpus
from mtpipe.wordalign.dictionary import with_dictionary
from mtpipe.wordalign.model import untrained_model
from mtpipe.wordalign.settings import LINK_CHOICES, METHODS, Hyperparameters
from mtpipe.wordalign.training import Pass, train
from tests.support import ROOT
from tests.wordalign.toy import error_rate, toy_corpus

PAIRS, GOLD = toy_corpus(600)


@pytest.fixture(scope="module")
def aligner():
    return WordAligner.train(PAIRS)


def links(aligner, pairs, **options):
    return [alignment.links for alignment in aligner.align_all(pairs, **options)]


@pytest.mark.parametrize(
    "rounds, expected",
    [
        (1, [0.5, 0.25, 0.25, 0.5, 0.5]),
        (2, [0.6364, 0.1818, 0.1818, 0.4286, 0.5714]),
        (3, [0.7479, 0.1208, 0.1313, 0.3466, 0.6534]),
    ],
)
def test_textbook_model_1(rounds, expected):
    plain = dict.fromkeys(("leave_out", "backoff_share", "null", "fertility", "cognate"), 0.0)
    start = untrained_model(
        METHODS["model1"]._replace(agreement=False, backoff_prior=1e-9, **plain)
    )
    pairs = [("das Haus", "the house"), ("das Buch", "the book"), ("ein Buch", "a book")]
    corpus = Corpus(from_strings(pairs), start.vocabularies)
    counts = train(start, corpus, 1, schedule=[Pass(hmm=False)] * rounds).counts.pairs
    sources, targets = (vocabulary.words() for vocabulary in start.vocabularies)
    totals = np.bincount(counts["source"], counts["count"])
    t = {targets[f] + b" " + sources[e]: count / totals[e] for e, f, count, _ in counts.tolist()}
    rows = (
        b"the das,book Buch;book das,the Buch;house das,a Buch;book ein,the Haus;a ein,house Haus"
    )
    for row, value in zip(rows.split(b";"), expected, strict=True):
        assert [t[pair] for pair in row.split(b",")] == pytest.approx([value] * 2, abs=1e-4)


@pytest.mark.parametrize("choice", LINK_CHOICES)
def test_finds_the_true_links_of_new_text(aligner, choice):
    pairs, gold = toy_corpus(50, seed=1)
    assert error_rate(links(aligner, pairs, links=choice), gold) < 0.01


@pytest.mark.parametrize("choice, side", [("forward", 1), ("reverse", 0)])
def test_one_direction_gives_a_word_one_link(aligner, choice, side):
    pair = "new new new new", "νέο νέο νέο"
    words = [link[side] for link in aligner.align(*pair, choice, threshold=0.01).links]
    assert sorted(words) == list(range(len(pair[side].split())))


def test_a_pair_does_not_depend_on_its_neighbours(aligner):
    pairs = [(f"{source} unseen", target) for source, target in PAIRS[:40]]
    assert [aligner.align(*pair) for pair in pairs] == list(aligner.align_all(pairs))


def test_case_and_composition_do_not_matter():
    pairs, _ = toy_corpus(200, letters="áčďéěíňóřšťúůýž")
    odd = [(source.upper(), unicodedata.normalize("NFD", target)) for source, target in pairs]
    aligner = WordAligner.train(pairs)
    assert list(aligner.align_all(odd)) == list(aligner.align_all(pairs))


def test_unseen_words_align_by_stem_and_spelling(aligner):
    (source, target), gold = PAIRS[0], GOLD[0]
    assert aligner.align(source.replace(" ", "s "), target.replace(" ", "ς ")).links == gold
    assert aligner.align("Praha Jürgen 1984", "1984 Jurgena Praha").links == [
        (2, 0),
        (1, 1),
        (0, 2),
    ]


def test_scores_tell_translations_from_other_pairs(aligner):
    shifted = [(source, target) for (source, _), (_, target) in zip(PAIRS[:50], PAIRS[1:])]
    good, bad = ([found.score for found in aligner.align_all(p)] for p in (PAIRS[:50], shifted))
    assert min(good) > max(bad)
    assert aligner.align("", "x") == ([], [], -math.inf)


def test_longest_pair_stays_finite(aligner):
    found = aligner.align(". " * 1000, ". " * 1000)
    assert math.isfinite(found.score) and all(0 < p <= 1 for p in found.probabilities)


def test_sample_is_evenly_spaced():
    pairs = [(f"e{n}", f"f{n}") for n in range(100)]
    frequency = WordAligner.train(pairs, sample=10).model.counts.words[0].frequency
    assert np.flatnonzero(frequency).tolist() == list(range(0, 100, 10))


def test_continuing_adds_to_what_was_learnt(aligner):
    before = links(aligner, PAIRS)
    pairs, gold = toy_corpus(300, seed=2, letters="абвгдежзиклмнопр")
    both = WordAligner.train(pairs, start=aligner)
    assert error_rate(links(both, PAIRS + pairs), GOLD + gold) < 0.01
    assert error_rate(links(aligner, pairs), gold) > 0.1 and links(aligner, PAIRS) == before


def test_dictionary_decides_what_the_corpus_cannot(tmp_path):
    (tmp_path / "words").write_text("black\tnoir\t50\t7\n\ncat chat 50\nice cream\tglace\n")
    pairs = [*PAIRS, ("black cat", "chat noir")]
    assert WordAligner.train(pairs).align(*pairs[-1]).links != [(1, 0), (0, 1)]
    aligner = WordAligner.train(pairs, dictionary=tmp_path / "words")
    assert aligner.align(*pairs[-1]).links == [(1, 0), (0, 1)]


@pytest.mark.parametrize("line", ["cat", "a\tb\tmany", "a\tb\t-1", "a\tb\tnan", "ice cream glace"])
def test_bad_dictionary_line(tmp_path, line):
    (tmp_path / "words").write_text(f"a\tb\n{line}\n")
    with pytest.raises(UserError, match="words:2: expected"):
        WordAligner.train(PAIRS[:5], dictionary=tmp_path / "words")


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.tsv", '"Eis"\t"ice cream"\r\n"Hund"\t"dog"\r\n'),
        ("a.csv", "Eis,ice cream\nHund, dog\n"),
        ("a.csv", "Eis;ice cream;\rHund;dog;\r"),
    ],
)
def test_dictionary_as_spreadsheets_save_it(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    model = with_dictionary(untrained_model(Hyperparameters()), TextFile(tmp_path / name))
    words = [vocabulary.words() for vocabulary in model.vocabularies]
    assert words == [[b"Eis", b"Hund"], [b"ice", b"cream", b"dog"]]


def test_lexicon(aligner):
    source, target = (text.split() for text in PAIRS[0])
    best = {entry.source: entry.target for entry in aligner.lexicon(PAIRS, top=1)}
    assert all(best[source[i]] == target[j] for i, j in GOLD[0])


def first_format():
    """The arrays and settings of a version 1 file, spelt out so that they stay readable."""
    pair = [("source", "<i4"), ("target", "<i4"), ("count", "<f4"), ("squares", "<f4")]
    stored = {"pairs": np.array([(0, 1, 50, 50), (1, 0, 50, 50), (2, 2, 900, 900)], pair)}
    stored["dictionary"] = np.array([(2, 2, 1, 0)], pair)
    for side, words in ("source", b"black cat ."), ("target", b"chat noir ."):
        stored[f"{side}.words"] = np.frombuffer(words, np.uint8)
        stored[f"{side}.frequency"] = np.array([50.0, 50.0, 900.0])
        stored[f"{side}.jumps"] = np.ones((3, 16), np.float32)
    names = "diagonal leave_out backoff_prior backoff_share link_prior jump_prior null"
    names += " fertility cognate crowding"
    return stored, dict.fromkeys(names.split(), 1.0) | {"hmm": True, "agreement": True}


def test_first_format_loads(tmp_path):
    arrays.save(tmp_path / "model", "word-aligner", 1, *first_format())
    assert WordAligner.load(tmp_path / "model").align("black cat", "chat noir").links == [
        (1, 0),
        (0, 1),
    ]


@pytest.mark.parametrize(
    "name, damage",
    [
        ("source.words", lambda words: words[:5]),
        ("source.words", lambda words: words | 128),
        ("target.frequency", lambda values: values * np.nan),
        ("target.jumps", lambda values: values[:, :3].copy()),
        ("pairs", lambda pairs: np.array([(0, 3, 1, 1)], pairs.dtype)),
        ("pairs", lambda pairs: pairs["count"].copy()),
    ],
)
def test_damaged_model_is_refused(tmp_path, name, damage):
    stored, settings = first_format()
    arrays.save(
        tmp_path / "model", "word-aligner", 1, stored | {name: damage(stored[name])}, settings
    )
    with pytest.raises(UserError, match="model: truncated or damaged"):
        WordAligner.load(tmp_path / "model")


def test_documented_example(tmp_path, monkeypatch):
    page = (ROOT / "docs/word-alignment.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(page.split("```python")[1].split("```")[0], names := {})
    assert names["found"].links == [(0, 0), (1, 1)]
