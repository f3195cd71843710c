"""Phrase tables the slow and obvious way, and the means to compare tables."""

import gzip
import math
import random
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np

from mtpipe.files import TextFile
from mtpipe.phrases.build import Builder, index_corpus
from mtpipe.phrases.corpus import read_corpus
from mtpipe.phrases.settings import PhraseSettings

# Words that sort on both sides of a space and of |||, and words that look like symbols.
WORDS = ["a", "ab", "a\x0c", "a!", "~", "é", "NULL", "|", "||", "[x]", "<s>", "|||", "a|||b"]


def random_corpus(seed, sentences=60, longest=9, words=WORDS):
    """(source words, target words, links), with empty sides, repeated links and long jumps."""
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    corpus = []
    for _ in range(sentences):
        source, target = (rng.choices(words, weights, k=rng.randint(0, longest)) for _ in "fe")
        links = []
        for j in range(len(target) if source else 0):
            for _ in range(rng.choice([0, 1, 1, 1, 2])):
                near = min(j + rng.randint(0, 1), len(source) - 1)
                links.append((near if rng.random() < 0.9 else rng.randrange(len(source)), j))
        rng.shuffle(links)
        corpus.append((source, target, links))
    return corpus


def write_corpus(corpus, folder):
    paths = [folder / name for name in ("source", "target", "links")]
    lines = [(f, e, [f"{i}-{j}" for i, j in links]) for f, e, links in corpus]
    for path, column in zip(paths, zip(*lines)):
        path.write_bytes("".join(" ".join(words) + "\n" for words in column).encode())
    return paths


def build(corpus, folder, mixture=(), **changes):
    """Our phrase table and reordering table, as `read_table` gives them."""
    texts = map(TextFile, write_corpus(corpus, folder))
    settings = PhraseSettings(smoothing="none")._replace(**changes)
    Builder(index_corpus(read_corpus(*texts, mixture=mixture), settings), settings).build(folder)
    return read_table(folder / "phrase-table.gz"), read_table(folder / "reordering-table.gz")


def read_table(path):
    """(source, target, scores, the remaining columns) for each line."""
    lines = gzip.decompress(path.read_bytes()).decode().split("\n")[:-1]
    rows = [line.split(" ||| ", 3) for line in lines]
    return [(f, e, [*map(float, scores.split())], *rest) for f, e, scores, *rest in rows]


def assert_same(ours, expected):
    """The same lines in the same order, with scores that differ at most in the last digit."""
    assert [row[:2] + row[3:] for row in ours] == [row[:2] + row[3:] for row in expected]
    np.testing.assert_allclose([row[2] for row in ours], [row[2] for row in expected], 1.1e-5)


def spans(words, max_length):
    for start in range(len(words)):
        for end in range(start + 1, min(start + max_length, len(words)) + 1):
            if not any("|||" in word for word in words[start:end]):
                yield range(start, end)


def blocks(source, target, links, max_length):
    """The spans of all consistent pairs."""
    for f in spans(source, max_length):
        touching = {(i, j) for i, j in links if i in f}
        for e in spans(target, max_length):
            if touching and touching == {(i, j) for i, j in links if j in e}:
                yield f, e


def occurrences(corpus, max_length, hierarchical):
    """(source phrase, target phrase, links within them, orientations)"""
    for source, target, links in corpus:
        around = {*links, (-1, -1), (len(source), len(target))}
        large = list(blocks(source, target, links, len(source) + len(target))) * hierarchical
        ends, starts = {(f[-1], e[-1]) for f, e in large}, {(f[0], e[-1]) for f, e in large}
        for f, e in blocks(source, target, links, max_length):
            before = (f[0] - 1, e[0] - 1), (f.stop, e[0] - 1)
            after = (f.stop, e.stop), (f[0] - 1, e.stop)
            yield (
                tuple(source[i] for i in f),
                tuple(target[j] for j in e),
                frozenset((i - f[0], j - e[0]) for i, j in links if i in f),
                orientation(*before, around, ends, starts),
                orientation(*after, around, starts, ends),
            )


def orientation(in_order, swapped, links, monotone_corners, swap_corners):
    if in_order in monotone_corners or (in_order in links and swapped not in links):
        return 0
    return 1 if swapped in swap_corners or (swapped in links and in_order not in links) else 2


def lexicon(corpus):
    """w(e|f), with None for NULL."""
    joint, totals = Counter(), Counter()
    for source, target, links in corpus:
        pairs = [(source[i], target[j]) for i, j in set(links)]
        pairs += [(f, None) for i, f in enumerate(source) if all(i != k for k, _ in links)]
        pairs += [(None, e) for j, e in enumerate(target) if all(j != k for _, k in links)]
        joint.update(pairs)
        totals.update(f for f, _ in pairs)
    return {(f, e): round(count / totals[f], 7) for (f, e), count in joint.items()}


def lexical_weight(w, f, e, all_links):
    """lex(e|f), and each target word's sources in the links that it is taken from."""
    lists = [[sorted(i for i, k in links if k == j) for j in range(len(e))] for links in all_links]
    best = max(lists, key=lambda sources: (lists.count(sources), sources))
    factors = [
        [w[f[i], word] for i in sources] or [w[None, word]] for word, sources in zip(e, best)
    ]
    return math.prod(map(np.mean, factors)), best


def flip(links):
    return [(j, i) for i, j in links]


def tables(corpus, max_length=7, hierarchical=False):
    """Unsmoothed phrase and reordering tables, as `read_table` gives them."""
    direct, inverse = lexicon(corpus), lexicon([(e, f, flip(links)) for f, e, links in corpus])
    pairs, source_counts, target_counts = defaultdict(list), Counter(), Counter()
    for f, e, *details in occurrences(corpus, max_length, hierarchical):
        pairs[f, e].append(details)
        source_counts[f] += 1
        target_counts[e] += 1
    phrases, orders = [], []
    for f, e in sorted(
        pairs, key=lambda pair: " ".join([*pair[0], "|||", *pair[1], "||| "]).encode()
    ):
        all_links, *orientations = zip(*pairs[f, e])
        count, c_f, c_e = len(all_links), source_counts[f], target_counts[e]
        lex_e, best = lexical_weight(direct, f, e, all_links)
        lex_f, _ = lexical_weight(inverse, e, f, map(flip, all_links))
        links = " ".join(f"{i}-{j}" for j, sources in enumerate(best) for i in sources)
        text = " ".join(f), " ".join(e)
        rest = f"{links} ||| {c_e} {c_f} {count} ||| |||"
        phrases.append((*text, [count / c_e, lex_f, count / c_f, lex_e], rest))
        shares = [(seen.count(o) + 0.5) / (count + 1.5) for seen in orientations for o in range(3)]
        orders.append((*text, shares))
    return phrases, orders


def holds(words, phrase):
    return f" {phrase} " in f" {' '.join(words)} "


def fisher(joint, source, target, total):
    ways = sum(
        math.comb(source, k) * math.comb(total - source, target - k)
        for k in range(joint, min(source, target) + 1)
    )
    chance = Fraction(ways, math.comb(total, target))
    return math.log(chance.denominator) - math.log(chance.numerator)


def significance(corpus, f, e):
    with_f = {n for n, (source, _, _) in enumerate(corpus) if holds(source, f)}
    with_e = {n for n, (_, target, _) in enumerate(corpus) if holds(target, e)}
    return fisher(len(with_f & with_e), len(with_f), len(with_e), len(corpus))
