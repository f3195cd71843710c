"""Tiny random grammars, and a chart decoder for them that simply tries everything."""

import itertools
import math
import random
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.decoder.toy import TARGET, Toy, arpa

SOURCE = "abc"
CLASSES = dict(zip(TARGET, "PPQQR"))
GLUE = """\
<s> [X] ||| <s> [S] ||| 0.5 ||| 0-0 ||| 0
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 0.25 ||| 0-0 1-1 ||| 0
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718 ||| 0-0 1-1 ||| 0
"""
INI = """\
[mapping]
0 T 0
1 T 1
[non-terminals]
X
[search-algorithm]
3
[inputtype]
3
[max-chart-span]
{limit}
1000
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM num-features=2 path=rule-table table-limit=0 output-factor=0,1
PhraseDictionaryMemory name=Glue num-features=1 path=glue-grammar
KENLM name=LM path=lm.arpa
KENLM name=ClassLM factor=1 path=classes.arpa
[weight]
{weights}
"""
# In the order of the decoder's columns.
SIZES = {
    "LM": 1,
    "ClassLM": 1,
    "UnknownWordPenalty0": 1,
    "WordPenalty0": 1,
    "PhrasePenalty0": 1,
    "TM": 2,
    "Glue": 1,
}


class Derivation(NamedTuple):
    words: tuple  # each target word, with the source position that it is linked to
    rules: tuple  # the probabilities of each; None for an unknown word


@dataclass
class Grammar:
    """In a rule, 0 and 1 are gaps. Each target word is linked to the last source word."""

    limit: int
    weights: dict
    lm: dict
    class_lm: dict
    rules: dict = field(default_factory=dict)  # (source, target) -> probabilities

    def write(self, folder):
        (folder / "rule-table").write_text("".join(itertools.starmap(line, self.rules.items())))
        (folder / "glue-grammar").write_text(GLUE)
        (folder / "lm.arpa").write_text(arpa(self.lm))
        (folder / "classes.arpa").write_text(arpa(self.class_lm))
        weights = [f"{name}= {' '.join(map(str, own))}" for name, own in self.weights.items()]
        (folder / "moses.ini").write_text(INI.format(limit=self.limit, weights="\n".join(weights)))
        return folder / "moses.ini"

    def trees(self, words, start, end):
        if end == start + 1 and all(source != (words[start],) for source, _ in self.rules):
            yield Derivation(((words[start], start),), (None,))
        for (source, target), scores in self.rules.items() if end - start <= self.limit else ():
            for cuts in itertools.combinations(range(start + 1, end), len(source) - 1):
                spans = list(zip(source, itertools.pairwise((start, *cuts, end))))
                own = [(word, span) for word, span in spans if word not in (0, 1)]
                if all(words[slice(*span)] == [word] for word, span in own):
                    gaps = [self.trees(words, *span) for gap, span in spans if gap in (0, 1)]
                    for children in itertools.product(*gaps):
                        yield apply(target, scores, own[-1][1][0], children)

    def derivations(self, words, start=0):
        """Every sequence of trees that covers the words."""
        if start == len(words):
            yield []
        for end in range(start + 1, len(words) + 1):
            pairs = itertools.product(self.trees(words, start, end), self.derivations(words, end))
            yield from ([tree, *rest] for tree, rest in pairs)

    def values(self, trees):
        words = [word for tree in trees for word, _ in tree.words]
        rules = [rule for tree in trees for rule in tree.rules]
        return [
            log_probability(self.lm, words),
            log_probability(self.class_lm, list(map(CLASSES.get, words))),
            -100 * rules.count(None),
            -len(words) - 2,
            len(rules) + len(trees) + 2,
            *(sum(math.log(rule[i]) for rule in rules if rule) for i in range(2)),
            math.log(0.5 * 0.25 * 2.718 ** len(trees)),
        ]

    def score(self, trees):
        weights = [weight for name in SIZES for weight in self.weights[name]]
        return sum(w * v for w, v in zip(weights, self.values(trees)))


def apply(target, scores, position, children):
    parts = (children[own].words if own in (0, 1) else [(own, position)] for own in target)
    rules = (rule for child in children for rule in child.rules)
    return Derivation(tuple(itertools.chain(*parts)), (scores, *rules))


def line(rule, scores):
    source, target = rule
    last = max(i for i, word in enumerate(source) if word not in (0, 1))
    links = [f"{source.index(w) if w in (0, 1) else last}-{j}" for j, w in enumerate(target)]
    fields = (
        [*("[X][X]" if w in (0, 1) else w for w in source), "[X]"],
        [*("[X][X]" if w in (0, 1) else f"{w}|{CLASSES[w]}" for w in target), "[X]"],
        map(str, scores),
        links,
    )
    return " ||| ".join(map(" ".join, fields)) + "\n"


def log_probability(ngrams, words):
    text = ("<s>", *(word if (word,) in ngrams else "<unk>" for word in words), "</s>")
    lm = Toy(0, {}, ngrams=ngrams)
    return math.log(10) * sum(lm.log10(text[max(0, i - 4) : i + 1]) for i in range(1, len(text)))


def random_lm(rng, words, order):
    ngrams = {("<unk>",): (-3, 0)}
    for _ in range(20):
        text = ("<s>", *rng.choices(words, k=6), "</s>")
        for start, length in itertools.product(range(len(text)), range(1, order + 1)):
            ngram = text[start : start + length]
            ends = len(ngram) == order or ngram[-1] == "</s>"
            probability, backoff = (round(rng.uniform(-2, -0.1), 3) for _ in range(2))
            ngrams[ngram] = probability, 0 if ends else backoff
    return ngrams


def random_grammar(seed):
    rng = random.Random(seed)
    weights = {n: [round(rng.uniform(-0.3, 1), 3) for _ in range(k)] for n, k in SIZES.items()}
    lms = random_lm(rng, TARGET, 2 + seed % 4), random_lm(rng, "PQR", 4)
    grammar = Grammar(rng.randint(3, 6), weights | {"UnknownWordPenalty0": [0.05]}, *lms)
    shapes = {"w": 5, "ww": 3, "w0": 1, "0w": 1, "w0w": 3, "0w1": 3, "w0w1": 3, "w01": 1}
    for shape in (shape for shape, count in shapes.items() for _ in range(count)):
        source = tuple(rng.choice(SOURCE) if own == "w" else int(own) for own in shape)
        target = rng.choices(TARGET, k=rng.choice([0, 1, 1, 1, 2, 2, 4]))
        for gap in (own for own in source if own in (0, 1)):
            target.insert(rng.randint(0, len(target)), gap)
        grammar.rules[source, tuple(target)] = [round(rng.uniform(0.01, 1), 3) for _ in range(2)]
    return grammar


def random_sentence(seed, size):
    return random.Random(seed).choices(SOURCE + "z", weights=[6, 6, 6, 1], k=size)
