import gzip

import pytest

from mtpipe.phrases import extraction
from tests.phrases.reference import assert_same, build, random_corpus, tables


def test_textbook_extraction(tmp_path):
    source = "à l' évidence , son mari était un gros fumeur".split()
    target = "tydeligvis var mannen hennes en storrøyker".split()
    links = [(0, 0), (1, 0), (2, 0), (6, 1), (5, 2), (4, 3), (7, 4), (8, 5), (9, 5)]
    pairs = {row[:2] for row in build([(source, target, links)], tmp_path)[0]}
    assert pairs >= {
        ("à l' évidence", "tydeligvis"),
        ("à l' évidence ,", "tydeligvis"),
        ("son mari", "mannen hennes"),
        (", son mari", "mannen hennes"),
        ("mari était", "var mannen"),
        ("gros fumeur", "storrøyker"),
    }
    assert not {"gros", ","} & {f for f, _ in pairs}


@pytest.mark.parametrize("seed, max_length", list(enumerate([1, 2, 3, 4, 7, 7, 7, 9])))
def test_equals_the_obvious_version(seed, max_length, tmp_path):
    corpus = random_corpus(seed)
    for ours, expected in zip(
        build(corpus, tmp_path, max_length=max_length), tables(corpus, max_length)
    ):
        assert_same(ours, expected)


@pytest.mark.parametrize("seed, max_length", list(enumerate([1, 2, 3, 7, 7])))
def test_hierarchical_reordering_equals_the_obvious_version(seed, max_length, tmp_path):
    corpus = random_corpus(seed, sentences=100)
    corpus += [(f, e, [(len(f) - 1 - i, j) for i, j in links]) for f, e, links in corpus[:50]]
    ours = build(corpus, tmp_path, max_length=max_length, reordering="hier")[1]
    assert_same(ours, tables(corpus, max_length, hierarchical=True)[1])
    assert ours != build(corpus, tmp_path, max_length=max_length)[1]


def test_ties_between_links_go_as_in_moses(tmp_path):
    corpus = random_corpus(1, sentences=300, longest=5, words=["a", "b"])
    assert_same(build(corpus, tmp_path)[0], tables(corpus)[0])


def test_the_longest_phrases(tmp_path):
    words = [f"w{i}" for i in range(36)]
    links = [(i, 35 - i) for i in range(36) if i != 9] + [(2, 2), (0, 32)]
    corpus = [(["x"], ["y", "z"], [(0, 0)]), (words, words, links), (words, words, links[:-2])]
    ours = build(corpus, tmp_path, max_length=32)[0]
    assert max(len(row[0].split()) for row in ours) == 32
    assert_same(ours, tables(corpus, 32)[0])


def test_extraction_goes_on_after_a_full_buffer(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "_BUFFER", 3**3 + 5)
    corpus = random_corpus(1)
    assert_same(build(corpus, tmp_path, max_length=3)[0], tables(corpus, 3)[0])


def test_memory_and_threads_change_no_byte(tmp_path):
    corpus, results = random_corpus(1, sentences=3000), set()
    for memory, threads in (1 << 30, 1), (0, 2), (1 << 30, 8):
        build(corpus, tmp_path, memory=memory, threads=threads, smoothing="kneser-ney")
        results.add(tuple(path.read_bytes() for path in sorted(tmp_path.glob("*.gz"))))
    [files] = results
    for file in files:
        lines = gzip.decompress(file).split(b"\n")[:-1]
        assert len(lines) > 10_000 and lines == sorted(lines)


def test_long_pairs_and_long_words(tmp_path):
    dots, word = ["."] * 16_000, "x" * 300_000
    corpus = [(dots, dots, [(i, i) for i in range(len(dots))]), ([word], [word], [(0, 0)])]
    ours = build(corpus, tmp_path)[0]
    assert [row[0] for row in ours] == [" ".join("." * n) for n in range(7, 0, -1)] + [word]
    assert ours[6] == (".", ".", [1, 1, 1, 1], "0-0 ||| 16000 16000 16000 ||| |||")
