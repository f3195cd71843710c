"""Parallel text with a known alignment, in a made-up pair of languages."""

import random

from mtpipe.formats.beads import Bead
from mtpipe.sentalign.scoring import score

LATIN, GEORGIAN = "abdefghilmnoprstu", "აბგდევზთიკლმნოპრსტუ"


def translations(size, seed=0, alphabet=LATIN):
    """Sentence pairs. In the Latin alphabet, a tenth of the words are the same on both sides."""
    chance = random.Random(seed)
    words = []
    for rank in range(2000):
        length = chance.randint(3, 9)
        source = "".join(chance.choices(LATIN, k=length))
        target = "".join(chance.choices(alphabet, k=length + chance.randint(-1, 1)))
        words.append((source, source if alphabet == LATIN and rank % 10 == 9 else target))
    weights = [1 / (rank + 5) for rank in range(len(words))]
    rows = (chance.choices(words, weights, k=chance.randint(4, 25)) for _ in range(size))
    return [tuple(" ".join(side) + "." for side in zip(*row)) for row in rows]


def riddle():
    """Three sentences against two, of one length, and the words that pair off the outer ones."""
    chance = random.Random(0)
    rows = [["".join(chance.choices(LATIN, k=7)) for _ in range(12)] for _ in range(5)]
    lines = [" ".join(row) for row in rows]
    return (lines[:3], lines[3:]), list(zip(rows[0] + rows[2], rows[3] + rows[4]))


def damaged(pairs, seed=0, missing=()):
    """Two documents with sentences joined and dropped, and their beads."""
    chance = random.Random(seed)
    source, target, beads = [], [], []
    for n in range(0, len(pairs) - 1, 2):
        (a, b), (x, y) = zip(*pairs[n : n + 2])
        plain = [([a], [x]), ([b], [y])]
        harmed = [[([a, b], [f"{x} {y}"])], [([f"{a} {b}"], [x, y])], [([a], []), ([b], [y])]]
        groups = chance.choice(harmed) if chance.random() < 0.25 else plain
        for left, right in [([a], []), ([b], [])] if n in missing else groups:
            beads.append(Bead(*(_next(*side) for side in ((source, left), (target, right)))))
    return source, target, beads


def _next(document, sentences):
    document += sentences
    return list(range(len(document) - len(sentences), len(document)))


def f1(found, gold):
    return score([(found, gold)])["strict"].f1


def write(path, lines, end="\n", encoding="utf-8"):
    path.write_bytes("".join(line + end for line in lines).encode(encoding))
    return path
