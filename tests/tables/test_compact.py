"""A compact table gives what the text tables hold, to within its rounding."""

import math
from collections import defaultdict

import numpy as np
import pytest

from mtpipe.files import TextFile
from mtpipe.formats.mixture import Part
from mtpipe.formats.table_reader import LOG_FLOOR, read_entry
from mtpipe.hashing import SEED, hash_bytes, mix
from mtpipe.phrases.build import index_corpus
from mtpipe.phrases.corpus import read_corpus
from mtpipe.phrases.settings import COMPACT_TABLE, PhraseSettings
from mtpipe.ragged import Ragged
from mtpipe.tables.compact import build, numbers, table
from mtpipe.tables.table import SPAN, Phrases
from mtpipe.vocabulary import as_array, split_words
from tests.phrases import reference
from tests.phrases.reference import WORDS, random_corpus, write_corpus

ROUNDING = 0.5 / numbers.STEPS + 1e-4
MANY_WORDS = WORDS + [f"w{number}" for number in range(400)]  # some take two bytes
MIXTURE = [Part(10, 30), Part(75), Part(0, 2), Part(15, 4)]


def compact(corpus, folder, mixture=(), **changes):
    settings = PhraseSettings(smoothing="none", compact=True)._replace(**changes)
    files = map(TextFile, write_corpus(corpus, folder))
    index = index_corpus(read_corpus(*files, mixture=mixture), settings)
    build.CompactBuilder(index, settings).build(folder)
    return table.load(folder / COMPACT_TABLE, settings.reordering != "none")


def look_up(table, lines, longest=8):
    """{(source, target): (scores, links)} for all the spans of the lines."""
    text = as_array("".join(" ".join(line) + "\n" for line in lines).encode())
    (words, starts), spans = split_words(text, len(lines)), {}
    with np.errstate(over="ignore"):
        hashes = [hash_bytes(text, start, end) for start, end in words.tolist()]
        for line, first in zip(lines, starts):
            for start in range(len(line)):
                key = SEED
                for end in range(start + 1, min(start + longest, len(line)) + 1):
                    key = mix(key, hashes[first + end - 1])
                    spans.setdefault(" ".join(line[start:end]), (key, first + start, end - start))
    pairs, found = table.look_up(Phrases(text, words, np.array([*spans.values()], SPAN))), {}
    for source, first, end in zip(spans, pairs.starts, pairs.starts[1:]):
        for row in range(first, end):
            target, links = read_entry(Ragged(pairs.entries, pairs.entry_starts), row)
            scores = [*pairs.scores[row], *pairs.reordering[row]]
            found[source, b" ".join(target).decode()] = scores, links
    assert len(found) == len(pairs.targets)
    return found


def assert_agrees(corpus, folder, **changes):
    phrases, orders = reference.build(corpus, folder, **changes)
    lines = [f for f, _, _ in corpus] + [f[::-1] + ["unseen"] + f[:2] for f, _, _ in corpus[:20]]
    ours = compact(corpus, folder, **changes)
    found = look_up(ours, lines, ours.longest + 1)
    assert sorted(found) == sorted(row[:2] for row in phrases)
    for (f, e, scores, rest), (_, _, orientations) in zip(phrases, orders):
        logs, links = found[f, e]
        assert " ".join(f"{i}-{j}" for i, j in links) == rest.split(" |||")[0]
        # Each word's weight is rounded, and so are the counts of the target phrase.
        roundings = np.array([3, 1 + len(f.split()), 2, 1 + len(e.split()), *[1] * 6])
        assert (
            abs(logs - np.log(scores + orientations).clip(LOG_FLOOR)) <= roundings * ROUNDING
        ).all(), (f, e)


@pytest.fixture(autouse=True)
def keep_every_translation(monkeypatch):
    monkeypatch.setattr(build, "COMPACT_TOP", 10**9)


@pytest.mark.parametrize(
    "rare, words, changes",
    [
        (1, WORDS, {}),
        (4, WORDS, {"reordering": "hier", "smoothing": "kneser-ney"}),
        (4, MANY_WORDS, {"reordering": "hier", "smoothing": "good-turing", "max_length": 3}),
        (20, MANY_WORDS, {"max_length": 1}),
        (1000, ["a", "b"], {"reordering": "hier", "smoothing": "kneser-ney"}),
        (1000, WORDS, {"max_length": 9}),
        (4, WORDS, {"significance": "1.5"}),
        (4, MANY_WORDS, {"smoothing": "kneser-ney", "mixture": MIXTURE}),
    ],
)
def test_agrees_with_the_text_tables(rare, words, changes, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "rare_count", lambda tokens: rare)
    assert_agrees(random_corpus(rare, 100, 12, words), tmp_path, **changes)


def test_long_phrases_sentences_and_words(tmp_path):
    words, long = [f"w{i}" for i in range(300)], "x" * 3000
    links = [(i, 35 - i) for i in range(36) if i != 9] + [(2, 2), (0, 32)]
    corpus = [(words[:36], words[:36], links), ([long], [long], [(0, 0)]), ([], ["y"], [])]
    corpus += [(words, words, [(0, 299), (299, 0), (150, 150), (149, 1)])]
    assert_agrees(corpus, tmp_path, max_length=32, reordering="hier")


@pytest.mark.parametrize("top", [None, 2])
def test_keeps_the_likeliest_translations(top, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "rare_count", lambda tokens: 20)
    monkeypatch.setattr(build, "COMPACT_TOP", 3)
    corpus = [(["rare"], [f"e{i}"], [(0, 0)]) for i in range(5) for _ in range(i + 1)]
    corpus += [(["frequent"], e, links) for _, e, links in corpus * 2]
    kept = defaultdict(set)
    for (f, e), (scores, _) in look_up(
        compact(corpus, tmp_path, top=top), [["rare", "frequent"]]
    ).items():
        kept[f].add(int(e[1]))
        assert scores[2] == pytest.approx(math.log((int(e[1]) + 1) / 15), abs=ROUNDING)
    assert kept == {"rare": {*range(5)[-(top or 5) :]}, "frequent": {*range(5)[-(top or 3) :]}}


def test_memory_and_threads_change_no_byte(tmp_path):
    corpus, files = random_corpus(1, sentences=3000), set()
    for memory, threads in (1 << 30, 1), (0, 4):
        compact(corpus, tmp_path, memory=memory, threads=threads)
        files.add((tmp_path / COMPACT_TABLE).read_bytes())
    assert len(files) == 1


def test_numbers_come_back():
    values = np.array([0, 1, 127, 128, 0, 16383, 16384, 2**21, 2**28, 2**32 - 1], np.uint32)
    data, starts = numbers.encode(values)
    out = np.empty_like(values)
    assert numbers.decode(data, 0, out) == len(data) and out.tolist() == values.tolist()
    assert np.flatnonzero(data == 0).tolist() == starts[:-1][values == 0].tolist()
