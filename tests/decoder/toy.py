"""Tiny random models, and a decoder for them that simply tries everything."""

import itertools
import math
import random
from dataclasses import dataclass, field

SOURCE, TARGET = "abcd", "uvwxy"
INI = """\
[distortion-limit]
{limit}
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM num-features=2 path=phrase-table table-limit=0
LexicalReordering name=LR num-features=6 type={kind}-msd-bidirectional-fe path=reordering-table
Distortion
KENLM name=LM path=lm.arpa
[weight]
{weights}
"""
# In the order of the decoder's columns.
SIZES = {
    "LR": 6,
    "Distortion0": 1,
    "LM": 1,
    "UnknownWordPenalty0": 1,
    "WordPenalty0": 1,
    "PhrasePenalty0": 1,
    "TM": 2,
}


@dataclass
class Toy:
    limit: int
    weights: dict
    kind: str = "wbe"  # of reordering
    table: dict = field(default_factory=dict)  # source -> target -> probabilities
    reordering: dict = field(default_factory=dict)  # (source, target) -> probabilities
    ngrams: dict = field(default_factory=dict)  # words -> (log10 probability, back-off)

    def write(self, folder):
        def numbers(values):
            return " ".join(map(str, values))

        rows = [
            f"{' '.join(source)} ||| {' '.join(target)} ||| {numbers(scores)}\n"
            for source, targets in self.table.items()
            for target, scores in targets.items()
        ]
        random.Random(0).shuffle(rows)  # tables need not be sorted
        (folder / "phrase-table").write_text("".join(rows))
        (folder / "reordering-table").write_text(
            "".join(
                f"{' '.join(source)} ||| {' '.join(target)} ||| {numbers(scores)}\n"
                for (source, target), scores in self.reordering.items()
            )
        )
        (folder / "lm.arpa").write_text(arpa(self.ngrams))
        weights = "\n".join(f"{name}= {numbers(w)}" for name, w in self.weights.items())
        (folder / "moses.ini").write_text(
            INI.format(limit=self.limit, kind=self.kind, weights=weights)
        )
        return folder / "moses.ini"

    def derivations(self, words, covered=frozenset(), last_end=0):
        """Every sequence of (start, end, target) that Moses's distortion limit allows."""
        if len(covered) == len(words):
            yield []
            return
        gap = min(set(range(len(words))) - covered)
        limit = len(words) if self.limit < 0 else self.limit
        for start, end in itertools.combinations(range(len(words) + 1), 2):
            span = set(range(start, end))
            if span & covered or abs(start - last_end) > limit:
                continue
            if start != gap and end - gap > limit:
                continue
            source = tuple(words[start:end])
            for target in self.table.get(source, [source] * (len(source) == 1)):
                for rest in self.derivations(words, covered | span, end):
                    yield [(start, end, target), *rest]

    def values(self, words, derivation):
        values = {name: [0.0] * size for name, size in SIZES.items()}
        last_end, last_scores = 0, [1] * 6
        spans = [(start, end) for start, end, _ in derivation]
        for step, (start, end, target) in enumerate(derivation):
            source = tuple(words[start:end])
            backward, forward = orientations(self.kind, [(0, 0), *spans[:step]], start, end)
            scores = self.reordering.get((source, target), [1] * 6)
            values["LR"][backward] += math.log(scores[backward])
            values["LR"][3 + forward] += math.log(last_scores[3 + forward])
            values["Distortion0"][0] -= abs(start - last_end)
            values["WordPenalty0"][0] -= len(target)
            values["PhrasePenalty0"][0] += 1
            values["UnknownWordPenalty0"][0] -= 100 * (source not in self.table)
            for i, probability in enumerate(self.table.get(source, {}).get(target, [])):
                values["TM"][i] += math.log(probability)
            last_end, last_scores = end, scores
        text = [w if (w,) in self.ngrams else "<unk>" for *_, t in derivation for w in t]
        text = ("<s>", *text, "</s>")
        log10 = sum(self.log10(text[max(0, i - 2) : i + 1]) for i in range(1, len(text)))
        values["LM"][0] = log10 * math.log(10)
        return [value for name in SIZES for value in values[name]]

    def log10(self, ngram):
        if ngram in self.ngrams:
            return self.ngrams[ngram][0]
        return self.ngrams.get(ngram[:-1], (0, 0))[1] + self.log10(ngram[1:])

    def score(self, words, derivation):
        weights = [weight for name in SIZES for weight in self.weights[name]]
        return sum(w * v for w, v in zip(weights, self.values(words, derivation)))


def orientations(kind, spans, start, end):
    """0 is monotone, 1 swap and 2 discontinuous; backward, then forward."""
    left, right = last_start, last_end = spans[-1]
    if kind == "wbe":
        return [0 if start == right else 1 if end == left else 2] * 2
    blocks = []
    for left, right in spans:
        while blocks and (blocks[-1][1] == left or blocks[-1][0] == right):
            other = blocks.pop()
            left, right = min(left, other[0]), max(right, other[1])
        blocks.append((left, right))
    covered = {position for span in spans for position in range(*span)}
    follows = start >= last_end and last_end not in covered
    precedes = end <= last_start and last_start - 1 not in covered
    return 0 if start == right else 1 if end == left else 2, 0 if follows else 1 if precedes else 2


def text_of(derivation):
    return " ".join(word for *_, target in derivation for word in target)


def arpa(ngrams):
    orders = [[n for n in ngrams if len(n) == k] for k in range(1, max(map(len, ngrams)) + 1)]
    lines = ["\\data\\", *(f"ngram {k}={len(order)}" for k, order in enumerate(orders, 1))]
    for k, order in enumerate(orders, 1):
        lines += ["", f"\\{k}-grams:"]
        for ngram in order:
            probability, backoff = ngrams[ngram]
            tail = f"\t{backoff}" if k < len(orders) else ""
            lines.append(f"{probability}\t{' '.join(ngram)}{tail}")
    return "\n".join([*lines, "", "\\end\\", ""])


def random_toy(seed, limit):
    rng = random.Random(seed)

    def draw(count, low, high):
        return [round(rng.uniform(low, high), 3) for _ in range(count)]

    weights = {name: draw(size, -0.3, 1) for name, size in SIZES.items()}
    toy = Toy(limit, weights | {"UnknownWordPenalty0": [0.05]})
    for length, share in ((1, 0.9), (2, 0.4), (3, 0.1)):
        for source in itertools.product(SOURCE, repeat=length):
            for _ in range(rng.randint(1, 2) * (rng.random() < share)):
                target = tuple(rng.choices(TARGET, k=rng.choice([0, 1, 1, 1, 2, 2, 4])))
                toy.table.setdefault(source, {})[target] = draw(2, 0.01, 1)
                if rng.random() < 0.8:
                    toy.reordering[source, target] = draw(6, 0.01, 1)
    toy.ngrams[("<unk>",)] = (-3, 0)
    for _ in range(8):
        text = ("<s>", *rng.choices(TARGET, k=5), "</s>")
        for start, length in itertools.product(range(len(text)), (1, 2, 3)):
            ngram = text[start : start + length]
            ends = len(ngram) == 3 or ngram[-1] == "</s>"
            toy.ngrams[ngram] = (*draw(1, -2, -0.1), 0 if ends else draw(1, -1, -0.1)[0])
    return toy


def random_sentence(seed, size):
    return random.Random(seed).choices(SOURCE + "z", weights=[5, 5, 5, 5, 1], k=size)
