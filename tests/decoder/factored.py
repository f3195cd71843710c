"""Tiny random factored models, and their options by the slow and obvious expansion."""

import itertools
import math
import random
from typing import NamedTuple

from tests.decoder.toy import Toy, arpa

SOURCE, TARGET = ["abc", "mn"], ["uvwx", "pq", "rs"]  # the values of each factor
TABLES = {
    # What each reads and writes.
    "T 0": ((0,), (0,)),
    "T 1": ((1,), (1,)),
    "T 2": ((1, 0), (2, 0, 1)),
    "T 3": ((0,), (0, 1, 2)),
    "T 4": ((1,), (1, 2)),
    "G 0": ((0,), (1, 2)),
    "G 1": ((1, 2), (0,)),
    "G 2": ((1,), (2,)),
}


class Option(NamedTuple):
    words: list  # each is a dict of factors
    score: float  # of the tables


def pick(words, factors):
    return tuple(tuple(word[factor] for factor in factors) for word in words)


class Factored:
    """Every weight is 1. The language models read factors 0 and 2, and the search is monotone."""

    def __init__(self, seed, paths, backoff=(), limit=0, enough=1):
        self.rng = rng = random.Random(seed)
        self.paths, self.backoff, self.limit, self.enough = paths, backoff, limit, enough
        self.names = sorted({name for path in paths for name in path})
        self.tables = {name: self._table(name) for name in self.names}
        self.lms = {factor: self._lm(TARGET[factor]) for factor in (0, 2)}
        pairs = itertools.product(self._phrases(SOURCE, (1,), 2), self._phrases(TARGET, (2, 1), 2))
        self.reordering = {pair: self._probability() for pair in pairs if rng.random() < 0.7}

    def _probability(self):
        return round(self.rng.uniform(0.05, 1), 4)

    def _phrases(self, values, factors, longest):
        words = list(itertools.product(*(values[factor] for factor in factors)))
        return [own for n in range(1, longest + 1) for own in itertools.product(words, repeat=n)]

    def _table(self, name):
        (reads, writes), rng, generates = TABLES[name], self.rng, name[0] == "G"
        words, table = [word for (word,) in self._phrases(TARGET, writes, 1)], {}
        for source in self._phrases(TARGET if generates else SOURCE, reads, 1 if generates else 2):
            for _ in range(rng.choice([0, 2, 3, 4] if len(source) == 1 else [0, 0, 3])):
                target = tuple(
                    rng.choices(words, k=1 if generates else rng.choice([0, 1, 1, 2, 2]))
                )
                table.setdefault(source, {})[target] = self._probability()
        return table

    def _lm(self, words):
        words = ["<s>", "</s>", *words]
        ngrams = {(word,): (-1 - self._probability(), -0.5) for word in ["<unk>", *words]}
        bigrams = itertools.product(words[:1] + words[2:], words[1:])
        return Toy(0, {}, ngrams=ngrams | {own: (-self._probability(), 0) for own in bigrams})

    def sentence(self, size):
        return [dict(enumerate(map(self.rng.choice, SOURCE))) for _ in range(size)]

    def write(self, folder, delimiter="|"):
        def spelt(phrase, between=delimiter):
            return " ".join(map(between.join, phrase))

        def rows(table):
            return [(s, t, p) for s, targets in table.items() for t, p in targets.items()]

        features, weights = ["UnknownWordPenalty", "WordPenalty"], ["WordPenalty0= 1"]

        def add(kind, name, text, settings):
            (folder / name).write_text(text)
            features.append(f"{kind} name={name} path={name} {settings}")
            weights.append(f"{name}= 1" + " 0" * (kind == "LexicalReordering"))

        limits = f"table-limit={self.limit} backoff-options={self.enough}"
        for name, table in self.tables.items():
            factors = "input-factor={} output-factor={} num-features=1".format(
                *(",".join(map(str, own)) for own in TABLES[name])
            )
            if name[0] == "G":
                text = "".join(f"{spelt(s, '|')} {spelt(t, '|')} {p}\n" for s, t, p in rows(table))
                add("Generation", name[::2], text, factors)
            else:
                text = "".join(f"{spelt(s)} ||| {spelt(t)} ||| {p}\n" for s, t, p in rows(table))
                add("PhraseDictionaryMemory", name[::2], text, f"{factors} {limits}")
        for factor, lm in self.lms.items():
            add("KENLM", f"LM{factor}", arpa(lm.ngrams), f"factor={factor}")
        pairs = self.reordering.items()
        text = "".join(f"{spelt(s)} ||| {spelt(t)} ||| {p} 1\n" for (s, t), p in pairs)
        kind = "type=wbe-monotonicity-backward-fe input-factor=1 output-factor=2,1"
        add("LexicalReordering", "LR", text, kind)
        sections = {
            "input-factors": [0, 1],
            "factor-delimiter": [delimiter],
            "mapping": [
                f"{number} {name[0]} {[n for n in self.names if n[0] == name[0]].index(name)}"
                for number, path in enumerate(self.paths)
                for name in path
            ],
            "decoding-graph-backoff": self.backoff,
            "distortion-limit": [0],
            "feature": features,
            "weight": weights,
        }
        lines = [line for name, own in sections.items() for line in (f"[{name}]", *own)]
        (folder / "moses.ini").write_text("".join(f"{line}\n" for line in lines))
        return folder / "moses.ini"

    def _lm_score(self, words, factor, whole=False):
        lm = self.lms[factor]
        text = [word[factor] if (word[factor],) in lm.ngrams else "<unk>" for word in words]
        text = ("<s>", *text, "</s>") if whole else tuple(text)
        ngrams = (text[max(0, i - 1) : i + 1] for i in range(whole, len(text)))
        return math.log(10) * sum(map(lm.log10, ngrams))

    def _rows(self, name, words):
        reads, writes = TABLES[name]
        targets = self.tables[name].get(pick(words, reads), {})
        rows = [Option([dict(zip(writes, w)) for w in t], math.log(p)) for t, p in targets.items()]

        def estimate(row):
            lms = sum(self._lm_score(row.words, factor) for factor in self.lms if factor in writes)
            return row.score - len(row.words) + lms

        return sorted(rows, key=estimate, reverse=True)[: name[0] == "T" and self.limit or None]

    def _follow(self, path, source):
        options = self._rows(path[0], source)
        for name in path[1:]:
            longer = [old for old in options if not old.words]
            for old in filter(lambda old: old.words, options):
                if name[0] == "T":
                    additions = self._rows(name, source)
                else:
                    each = itertools.product(*(self._rows(name, [w]) for w in old.words))
                    additions = [
                        Option([one.words[0] for one in own], sum(one.score for one in own))
                        for own in each
                    ]
                for new in additions:
                    pairs = list(zip(old.words, new.words))
                    if len(new.words) == len(old.words) and all(a | b == b | a for a, b in pairs):
                        longer.append(Option([a | b for a, b in pairs], old.score + new.score))
            options = longer
        return options

    def options(self, source):
        found = []
        for path, longest in itertools.zip_longest(self.paths, self.backoff):
            if not longest or (len(found) < self.enough and len(source) <= longest):
                found += self._follow(path, source)
        return found or [Option([source[0] | {2: "UNK"}], -100)] * (len(source) == 1)

    def _derivations(self, source):
        if not source:
            yield Option([], 0)
        for end in range(1, len(source) + 1):
            for first in self.options(source[:end]):
                pair = pick(source[:end], (1,)), pick(first.words, (2, 1))
                score = first.score + math.log(self.reordering.get(pair, 1)) - len(first.words)
                for rest in self._derivations(source[end:]):
                    yield Option(first.words + rest.words, score + rest.score)

    def translations(self, source):
        """All of them, best first."""
        found = [
            Option(words, score + sum(self._lm_score(words, factor, True) for factor in self.lms))
            for words, score in self._derivations(source)
        ]
        return sorted(found, key=lambda own: -own.score)
