import io
import random
from collections import Counter

import numpy as np
import pytest

from mtpipe.cleaning import repeats, spool
from mtpipe.cleaning.classifier import cut_off
from mtpipe.cleaning.numbers import differing_numbers
from mtpipe.cleaning.words import read_words
from mtpipe.text.clean import KEPT, Judged
from mtpipe.text.mojibake import repair


def words_of(*pairs):
    return read_words(*([line.encode() for line in side] for side in zip(*pairs)))


def test_raw_and_tokenised_text_give_the_same_words():
    words = words_of(("Don't pay\t$5,3 <b>Cafe\u0301", "Don &apos;t pay $ 5,3 &lt;b&gt; Café"))
    assert set(words.lines(np.arange(1))) == {"Don ' t pay $ 5 , 3 \ufffc Café \n".encode()}


def test_copied_words_against_sets():
    choices = random.Random(0).choices
    pairs = [[choices("aAbBcdefg", k=n % size) for size in (5, 7)] for n in range(200)]
    found = words_of(*(map(" ".join, pair) for pair in pairs)).copied()
    for side in range(2):
        slow = [w.lower() in "".join(pair[1 - side]).lower() for pair in pairs for w in pair[side]]
        assert found[side].tolist() == slow


@pytest.mark.parametrize(
    "source, target, differ",
    [
        ("1 500,25", "1,500.25", 0),
        ("1,5 milionu", "1,500,000", 0),
        ("150万", "1.5 million", 0),
        ("v 18:00", "at 6 pm", 0),
        ("90. léta", "the 1990s", 0),
        ("3. 11. 2020", "2020-11-03", 0),
        ("٢٠٢٠ و ១២", "12 and 2020", 0),
        ("dva psi a 3 kočky", "2 dogs and 3 cats", 0),
        ("v roce 1996", "in 1966", 1),
        ("2 z 2", "2 of 8", 1),
        ("1 200", "2,200", 1),
        ("9" * 5000, "8" * 5000, 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_numbers(source, target, differ):
    assert differing_numbers(words_of((source, target), (target, source))).tolist() == [differ] * 2


def test_repeats_on_disk_against_counters(monkeypatch):
    monkeypatch.setattr(repeats, "_PARTITION", 40)
    monkeypatch.setattr(repeats, "_MEMORY", 100)
    generator, batches = np.random.default_rng(0), np.zeros((6, 50), repeats.KEYS)
    batches["row"], batches["wording"] = np.arange(50), generator.integers(200, size=(6, 50))
    batches["frame"] = generator.integers(60, size=(6, 50))
    wordings, frames = Counter(), Counter()
    with repeats.Repeats(300, 6) as found:
        for number, keys in enumerate(batches):
            found.add(number, keys)
        found.compare()
        for number, keys in enumerate(batches):
            for (*_, wording, frame), counts in zip(keys.tolist(), zip(*found.take(number, 50))):
                new = not wordings[wording]
                assert counts == (wordings[wording], frames[frame] * new)
                wordings[wording] += 1
                frames[frame] += new


def test_the_spool_gives_back_every_pair_and_samples_from_all_over(monkeypatch):
    monkeypatch.setattr(spool, "_BATCH_BYTES", 1000)
    lines = [b"%04d\r" % n for n in range(4000)]
    verdicts = [KEPT, KEPT, KEPT, "empty"] * 1000
    kept = spool.Spool([Judged(1, lines, [b""] * 4000, verdicts)], io.BytesIO())
    batches = list(kept)
    assert 1 < len(batches) <= kept.most_batches
    assert all(batch.sources[0] == lines[batch.first_line - 1] for batch in batches)
    assert [line for batch in batches for line in batch.sources] == lines
    sample = list(map(int, kept.sample(3000)[0]))
    assert 500 < len(sample) < 700 and max(sample) > 3800 and all(n % 4 < 3 for n in sample)


@pytest.mark.parametrize("gap, least_caught", [(3, 0.95), (0.3, 0)])
def test_the_cut_off_spares_sound_pairs_however_weak_the_evidence(gap, least_caught):
    normal = np.random.default_rng(0).normal
    sound, bad, known = (normal(sign * gap, 1, 5000) for sign in (1, -1, -1))
    lowest = cut_off(np.append(sound, bad[: 500 if least_caught else 0]), known)
    assert np.mean(sound < lowest) < 0.05 and np.mean(bad < lowest) >= least_caught


@pytest.mark.parametrize(
    "line, encoding", [("Příliš", "latin-1"), ("Привет, мир", "cp1251"), ("It’s “so”", "cp1252")]
)
def test_mojibake(line, encoding):
    line = line.replace("”", '"').encode()
    assert repair(line.decode(encoding).encode()) == repair(line) == line


def test_repair_makes_no_nul():
    assert b"\0" not in repair("Ã© À€ Ã©".encode())
