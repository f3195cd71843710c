"""Tiny random lattices, and every translation of them that a toy model allows."""

import itertools
import math
import random

from tests.decoder.toy import SOURCE, text_of

EPSILON = "*EPS*"
FEATURE = (
    "[feature]\nInputFeature num-input-features=1 real-word-count=1\n[weight]\nInputFeature0= "
)
WEIGHTS = 0.6, -0.2


def write_model(toy, folder):
    ini = toy.write(folder)
    ini.write_text(f"{ini.read_text()}{FEATURE}{WEIGHTS[0]} {WEIGHTS[1]}\n")
    return ini


def random_lattice(seed, nodes, longest=3, epsilons=0.0):
    """For each node, its arcs: a word, a probability and a length."""
    rng = random.Random(seed)

    def arc(node):
        word = EPSILON if rng.random() < epsilons else rng.choice(SOURCE * 3 + "z")
        return word, round(rng.uniform(0.05, 1), 3), rng.randint(1, min(longest, nodes - node))

    return [[arc(node) for _ in range(rng.choice([1, 2, 2]))] for node in range(nodes)]


def plf(lattice):
    return repr(tuple(map(tuple, lattice)))


def network(lattice):
    return "".join(" ".join(f"{word} {p}" for word, p, _ in arcs) + "\n" for arcs in lattice)


def paths(lattice, node=0):
    """Each as a list of (start, end, word, probability)."""
    if node == len(lattice):
        yield []
    for word, probability, length in lattice[node] if node < len(lattice) else ():
        for rest in paths(lattice, node + length):
            yield [(node, node + length, word, probability), *rest]


def distance(lattice, one, other):
    """The fewest arcs between two nodes. An epsilon with no rival does not count."""
    start, end = sorted((one, other))
    if start == end:
        return 0
    return min(
        (
            (word != EPSILON or len(lattice[start]) > 1) + distance(lattice, start + length, end)
            for word, _, length in lattice[start]
            if start + length <= end
        ),
        default=math.inf,
    )


def translations(toy, lattice):
    """(score, text, source words) for each derivation of each path."""
    free = type(toy)(**vars(toy) | {"limit": -1})
    for path in paths(lattice):
        words = [word for _, _, word, _ in path if word != EPSILON]
        nodes = [0, *[start for start, _, word, _ in path if word != EPSILON][1:], len(lattice)]
        given = WEIGHTS[0] * sum(math.log(arc[3]) for arc in path) - WEIGHTS[1] * len(words)
        given += toy.weights["PhrasePenalty0"][0] * (not words)
        for derivation in free.derivations(words):
            spans = [(0, 0), *((start, end) for start, end, _ in derivation)]
            steps = list(itertools.pairwise(spans))
            jumps = [distance(lattice, nodes[old[1]], nodes[new[0]]) for old, new in steps]
            if toy.limit < 0 or max([0, *jumps, *_returns(lattice, nodes, spans)]) <= toy.limit:
                change = sum(abs(old[1] - new[0]) for old, new in steps) - sum(jumps)
                score = toy.score(words, derivation) + change * toy.weights["Distortion0"][0]
                yield score + given, text_of(derivation), " ".join(words)


def _returns(lattice, nodes, spans):
    """The jump back from each phrase that leaves a gap open."""
    left = set(range(len(nodes)))
    for start, end in spans[1:]:
        if start != min(left):
            yield distance(lattice, nodes[min(left)], nodes[end])
        left -= set(range(start, end))
