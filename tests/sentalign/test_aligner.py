import random

import pytest

from mtpipe.files import TextFile
from mtpipe.formats.beads import read_beads
from mtpipe.sentalign.aligner import align
from mtpipe.sentalign.sentences import Document
from tests.sentalign.samples import GEORGIAN, LATIN, damaged, f1, riddle, translations
from tests.support import SHARED, needs_shared


def beads_of(source, target, **options):
    [beads] = align([(Document(list(source)), Document(list(target)))], **options)
    assert [i for bead in beads for i in bead.source] == list(range(len(source)))
    assert [j for bead in beads for j in bead.target] == list(range(len(target)))
    assert all(0 <= bead.confidence <= 1 for bead in beads)
    return beads


def sides(beads):
    return [bead[:2] for bead in beads]


@pytest.mark.parametrize("alphabet", [LATIN, GEORGIAN])
@pytest.mark.parametrize("size, missing", [(20, ()), (400, ()), (600, range(150, 400))])
def test_damaged_documents(alphabet, size, missing):
    source, target, gold = damaged(translations(size, alphabet=alphabet), missing=missing)
    assert f1(beads_of(source, target), gold) > (0.95 if size > 20 else 0.85)


def test_a_missing_part_wider_than_the_band():
    source, target, gold = damaged(translations(6000), missing=range(500, 3000))
    assert f1(beads_of(source, target), gold) > 0.97


def test_swapped_sentences_disturb_only_themselves():
    source, target = map(list, zip(*translations(60)))
    target[10], target[40] = target[40], target[10]
    found = sides(beads_of(source, target))
    assert sum(([n], [n]) in found for n in range(60)) >= 56


def test_thirty_against_five():
    source, target = zip(*translations(30))
    found = sides(beads_of(source, target[10:15]))
    assert sum(([10 + n], [n]) in found for n in range(5)) >= 4


@pytest.mark.parametrize("length_only", [False, True])
def test_any_text_keeps_every_sentence(length_only):
    chance = random.Random(1)
    texts = [
        "",
        "a",
        "a b c.",
        "." * 16_000,
        "1 " * 1500,
        "雨が降る。",
        "\u200b",
        "नमस्ते",
        "<s> |||",
    ]
    for _ in range(40):
        source, target = (chance.choices(texts, k=chance.choice([0, 1, 2, 9])) for _ in "st")
        beads_of(source, target, length_only=length_only)
    beads_of(["yes"] * 300, ["ja"] * 100, length_only=length_only)


def test_length_alone_follows_gale_and_church():
    source, target = (["x" * n for n in side] for side in ([90, 40, 45, 200], [88, 90, 95, 100]))
    expected = [([0], [0]), ([1, 2], [1]), ([3], [2, 3])]
    assert sides(beads_of(source, target, length_only=True)) == expected


def test_a_dictionary_decides_where_lengths_cannot():
    lines, known = riddle()
    assert sides(beads_of(*lines, dictionary=known)) == [([0], [0]), ([1], []), ([2], [1])]
    assert ([1], []) not in sides(beads_of(*lines))


def test_beads_end_with_paragraphs():
    source, target = ["one two", "three four", "five six"], ["one two three four", "five six"]
    assert sides(beads_of(source, target))[0] == ([0, 1], [0])
    [beads] = align([(Document(source, [0, 1]), Document(target, [0, 1]))])
    assert ([0, 1], [0]) not in sides(beads)


@pytest.mark.parametrize("offset, rate", [(0, 1), (40, 25 / 24)])
def test_times_tell_identical_subtitles_apart(offset, rate):
    chance, now, times = random.Random(0), 0, []
    for _ in range(120):
        start = now + chance.uniform(0.2, 3)
        times.append((start, now := start + chance.uniform(1, 4)))
    source, target = map(list, zip(*translations(120)))
    source[60:70], target[60:70] = ["Yes."] * 10, ["Ano."] * 10
    kept = [n for n in range(120) if n not in (62, 67)]
    late = [tuple(offset + rate * time for time in times[n]) for n in kept]
    [beads] = align([(Document(source, (), times), Document([target[n] for n in kept], (), late))])
    assert [bead.source for bead in beads if bead.target] == [[n] for n in kept]


def test_double_spacing_is_not_paragraphs():
    source, target, gold = damaged(translations(100))
    [beads] = align([(Document(source, range(len(source))), Document(target, range(len(target))))])
    assert f1(beads, gold) > 0.95


def test_threads_change_nothing():
    pairs = [tuple(map(Document, damaged(translations(80, seed))[:2])) for seed in range(4)]
    assert align(pairs) == align(pairs, threads=2) == align(pairs, threads=8)


@needs_shared
def test_text_and_berg():
    folder = SHARED / "data" / "sentalign-textberg-de-fr"
    source, target = (list(TextFile(folder / f"dev.{code}.gz").lines()) for code in ("de", "fr"))
    gold = read_beads(TextFile(folder / "dev.gold.gz"), len(source), len(target))
    assert f1(beads_of(source, target), gold) > 0.91


@needs_shared
def test_a_free_translation_of_chinese_whose_syllables_look_like_english():
    folder = SHARED / "data" / "sentalign-mac-zh-en"
    source, target = (list(TextFile(folder / f"dev2.{code}.gz").lines()) for code in ("zh", "en"))
    gold = read_beads(TextFile(folder / "dev2.gold.gz"), len(source), len(target))
    assert f1(beads_of(source, target), gold) > 0.6


def test_one_sentence_becomes_six():
    source, target = map(list, zip(*translations(200)))
    source[100:106] = [" ".join(source[100:106])]
    assert ([100], list(range(100, 106))) in sides(beads_of(source, target))
