"""Slow, obvious language models: dictionaries from n-grams to (log10 probability, back-off)."""

import math
import random
from collections import Counter, defaultdict


def random_text(seed, sentences, words, longest=12):
    rng = random.Random(seed)
    vocabulary = [f"w{i}" for i in range(words)]
    weights = [1 / rank for rank in range(1, words + 1)]
    lines = (rng.choices(vocabulary, weights, k=rng.randint(0, longest)) for _ in range(sentences))
    return "".join(" ".join(line) + "\n" for line in lines)


def parse_arpa(text):
    model = {}
    for line in text.split("\n"):
        if "\t" in line:
            probability, words, *backoff = line.split("\t")
            model[tuple(words.split(" "))] = (float(probability), float(*backoff or [0]))
    return model


def format_arpa(model, order):
    sections = [[ngram for ngram in model if len(ngram) == n] for n in range(1, order + 1)]
    lines = ["\\data\\", *(f"ngram {n}={len(ngrams)}" for n, ngrams in enumerate(sections, 1))]
    for n, ngrams in enumerate(sections, 1):
        lines += ["", f"\\{n}-grams:"]
        for ngram in ngrams:
            probability, backoff = model[ngram]
            lines.append(f"{probability}\t{' '.join(ngram)}" + (f"\t{backoff}" if backoff else ""))
    return "\n".join([*lines, "", "\\end\\", ""])


def word_score(model, context, word):
    if (*context, word) in model:
        return model[(*context, word)][0]
    return model.get(context, (0, 0))[1] + word_score(model, context[1:], word)


def sentence_score(model, line):
    words = ("<s>", *(word if (word,) in model else "<unk>" for word in line.split()), "</s>")
    return sum(word_score(model, words[:i], words[i]) for i in range(1, len(words)))


def kneser_ney(text, order, thresholds):
    """What lmplz --discount_fallback estimates."""
    sentences = [("<s>", *line.split(), "</s>") for line in text.splitlines()]
    raw = Counter(
        words[start:end]
        for words in sentences
        for end in range(2, len(words) + 1)
        for start in range(max(0, end - order), end)
    )
    before = Counter(ngram[1:] for ngram in raw)
    adjusted = {ngram: before[ngram] or raw[ngram] for ngram in raw}

    ids = {word: i for i, word in enumerate(dict.fromkeys(["<s>", "</s>", *text.split()]))}
    last = max(raw, key=lambda ngram: [ids[word] for word in reversed(ngram)])
    for_discounts = adjusted | {last[i:]: raw[last[i:]] for i in range(len(last))}
    discounts = {
        n: _discounts(Counter(c for ngram, c in for_discounts.items() if len(ngram) == n))
        for n in range(1, order + 1)
    }

    own = {
        ngram: count - discounts[len(ngram)][min(count, 3) - 1]
        for ngram, count in adjusted.items()
        if raw[ngram] > thresholds[len(ngram) - 1] or ngram == ("</s>",)
    }
    own["<unk>",] = 0
    total, spare = defaultdict(int), defaultdict(float)
    for ngram, count in adjusted.items():
        total[ngram[:-1]] += count
        spare[ngram[:-1]] += count - own.get(ngram, 0)

    probability = {(): 1 / sum(len(ngram) == 1 for ngram in own), ("<s>",): 1}
    for ngram in sorted(own, key=len):
        mass = own[ngram] + spare[ngram[:-1]] * probability[ngram[1:]]
        probability[ngram] = mass / total[ngram[:-1]]
    return {
        ngram: (math.log10(p), math.log10(spare[ngram] / total[ngram]) if ngram in total else 0)
        for ngram, p in probability.items()
        if ngram
    }


def thinned(order, share):
    """A model that lacks some n-grams' contexts and suffixes."""
    rng = random.Random(order)
    model = kneser_ney(random_text(order, 300, 30), order, [0] * order)
    return {ngram: value for ngram, value in model.items() if not ngram[1:] or rng.random() > share}


def _discounts(having):
    if having[1] and having[2] and having[3]:
        y = having[1] / (having[1] + 2 * having[2])
        amounts = [k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3)]
        if min(amounts) > 0:
            return amounts
    return [0.5, 1, 1.5]
