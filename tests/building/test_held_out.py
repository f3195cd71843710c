import random

import pytest

from mtpipe.building.held_out import choose


def corpus(size):
    return [(b"Satz %d" % n, b"sentence %d" % n) for n in range(size)]


@pytest.mark.parametrize(
    ("pairs", "size"), [(199, 0), (200, 20), (700, 50), (1600, 80), (9000, 100)]
)
def test_sizes(pairs, size):
    sets = choose(corpus(pairs) * 2, 100)
    assert [len(set(part)) for part in sets.values()] == [size, size]
    assert set(sets["dev"]).isdisjoint(sets["test"])


def test_order_does_not_matter_and_growth_little():
    pairs = corpus(5000) + [(source.upper() + b"!", b"other") for source, _ in corpus(5000)]
    shuffled = random.Random(1).sample(pairs, len(pairs))
    assert choose(pairs, 100) == choose(shuffled, 100)
    before, after = choose(corpus(5000), 100), choose(corpus(5500), 100)
    assert len(set(before["test"]) & set(after["test"])) > 80
    assert set(before["dev"]).isdisjoint(after["test"])


def test_only_translations_are_held_out():
    unfit = [(b"a %d" % n, [b"", b"A %d." % n, b"long " * 81][n % 3]) for n in range(900)]
    assert choose(corpus(300) + unfit, 100) == choose(corpus(300), 100)
