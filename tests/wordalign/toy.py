"""A made-up language pair whose true links are known."""

import random

from mtpipe.wordalign.evaluation import accuracy


def toy_corpus(pairs, seed=0, letters="αβγδεζηθικλμνξοπ"):
    """Pairs and their links. Words translate one to one, and neighbours sometimes swap."""
    spell = random.Random(0).choices
    words = [
        ("".join(spell("abcdefghijklmnop", k=6)), "".join(spell(letters, k=6))) for _ in range(150)
    ]
    generator, texts, links = random.Random(seed), [], []
    for _ in range(pairs):
        chosen = generator.sample(words, generator.randint(4, 12))
        order = list(range(len(chosen)))
        for at in range(0, len(order) - 1, 2):
            if generator.random() < 0.3:
                order[at : at + 2] = order[at + 1], order[at]
        texts.append((" ".join(e for e, _ in chosen), " ".join(chosen[i][1] for i in order)))
        links.append([(i, j) for j, i in enumerate(order)])
    return texts, links


def error_rate(found, gold):
    assert len(found) == len(gold)
    return accuracy(
        *([(n, *link) for n, row in enumerate(rows) for link in row] for rows in (found, gold))
    ).aer


def write_pairs(folder, pairs, name="corpus"):
    paths = folder / f"{name}.src", folder / f"{name}.tgt"
    for side, path in enumerate(paths):
        path.write_text("".join(pair[side] + "\n" for pair in pairs), "utf-8")
    return paths


def read_links(text):
    return [
        [tuple(map(int, link.split("-"))) for link in line.split()] for line in text.splitlines()
    ]
