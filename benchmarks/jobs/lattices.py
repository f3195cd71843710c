"""What lattices gain and cost, and forced decoding.

The inputs are made here: the captions as a bad scanner might read them, and with rival splits of
their compounds. The dev set's are for choosing settings.
"""

import random
from collections import Counter
from collections.abc import Iterator

from benchmarks import models
from benchmarks.measure import Bench, report

LOOKALIKES = "aeo", "ec", "il", "nuh", "mn", "rt", "bh", "ft", "gq", "sz", "äa", "öo", "üu", "vw"
RIVALS, WRONG, SPECKS = 4, 0.15, 0.05  # readings of a word; how often another wins; a stray mark
FAINT = 0.2  # how often a word might be no word
MIN_PART = 3
CALLS = {
    "text": "-i multi30k.test.de",
    "text as one-path lattices": "-i lattices.test.plain -inputtype 2",
    "rival splits": "-i lattices.test.split -inputtype 2",
    "the scanner's best reading": "-i lattices.test.best",
    "the scanner's networks": "-i lattices.test.networks -inputtype 1",
    "forced decoding": "-i multi30k.test.de -constraint multi30k.test.en",
}

Arc = tuple[str, float, int]


def run(bench: Bench) -> None:
    model = models.multi30k(bench)
    write_inputs(bench)
    for title, flags in CALLS.items():
        call = f"mt-decode -f {model}/compiled/moses.ini -threads 1 {flags} > lattices.out"
        cost = bench.time_ours(call)
        bench.run("mt-score --tokenize none multi30k.test.en < lattices.out > lattices.score")
        bleu = (bench.work / "lattices.score").read_text().split(" = ")[1].split()[0]
        lines = sum(map(bool, (bench.work / "lattices.out").read_bytes().splitlines()))
        outcome = f"{lines} references reached" if "-constraint" in flags else f"BLEU {bleu}"
        report(f"lattices, {title} ({outcome})", cost)


def write_inputs(bench: Bench) -> None:
    counts = Counter((bench.work / "multi30k.train.de").read_text("utf-8").split())
    for part in ("dev", "test"):
        lines = (bench.work / f"multi30k.{part}.de").read_text("utf-8").splitlines()
        sentences, rng = [line.split() for line in lines], random.Random(part)
        networks = [list(_scanned(words, rng)) for words in sentences]
        files = {
            "plain": (_plf([[(word, 1.0, 1)] for word in words]) for words in sentences),
            "split": (
                _plf([c for word in own for c in _splits(word, counts)]) for own in sentences
            ),
            "best": (" ".join(c[0][0] for c in own if c[0][0] != "*EPS*") for own in networks),
            "networks": (
                "".join(" ".join(f"{word} {p}" for word, p, _ in column) + "\n" for column in own)
                for own in networks
            ),
        }
        for name, texts in files.items():
            text = "".join(f"{own}\n" for own in texts)
            (bench.work / f"lattices.{part}.{name}").write_text(text, "utf-8")


def _plf(columns: list[list[Arc]]) -> str:
    return repr(tuple(map(tuple, columns)))


def _scanned(words: list[str], rng: random.Random) -> Iterator[list[Arc]]:
    """Columns, each with its likeliest reading first."""
    for word in words:
        misread = [
            word[:at] + other + word[at + 1 :]
            for at, letter in enumerate(word)
            for other in "".join(alike for alike in LOOKALIKES if letter in alike)
            if other != letter
        ]
        rivals = list(dict.fromkeys(rng.sample(misread, min(len(misread), RIVALS - 1))))
        yield _column([word, *rivals, *["*EPS*"] * (rng.random() < FAINT)], rng)
        if rng.random() < SPECKS:
            yield _column(["*EPS*", rng.choice(",.-")], rng)


def _column(readings: list[str], rng: random.Random) -> list[Arc]:
    """The first is right."""
    if len(readings) > 1 and rng.random() < WRONG:
        readings.insert(rng.randrange(1, len(readings)), readings.pop(0))
    shares = sorted((rng.expovariate(1) for _ in readings), reverse=True)
    return [(word, round(share / sum(shares), 4), 1) for word, share in zip(readings, shares)]


def _splits(word: str, counts: Counter[str]) -> list[list[Arc]]:
    """The word, and beside it up to three ways to make it of two commoner words."""
    cuts = [
        (word[:at].removesuffix(joint), word[at:])
        for at in range(MIN_PART, len(word) - MIN_PART + 1)
        for joint in ("", "s", "n")
    ]
    known = [
        parts for parts in dict.fromkeys(cuts) if min(map(counts.__getitem__, parts)) > counts[word]
    ]
    known = sorted(known, key=lambda parts: -counts[parts[0]] * counts[parts[1]])[:3]
    firsts = [(first, 0.2, 1 + n) for n, (first, _) in enumerate(known)]
    lasts = [[(last, 1.0, len(known) - n)] for n, (_, last) in enumerate(known)]
    return [[(word, 1.0, 1 + len(known)), *firsts], *lasts]
