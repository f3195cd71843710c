"""From the lessons that a sentence recalls to bonuses for their phrases and n-grams.

The numbers were found by a random search for BLEU on development text of four kinds, together with
how often a corrected term is used again. docs/learning.md names the text.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from math import exp, log, log1p

from mtpipe.decoder.guide import Guide, Taught
from mtpipe.system.learning.background import Background, stem
from mtpipe.system.learning.example import Example, Phrase, places_of

# Likeness is how much of the sentence one lesson has, and coverage how much they have together.
# A lesson's weight is exp(BY_LIKENESS * likeness), times OLDER for each later call with the phrase.
BY_LIKENESS, OLDER = 4.0, 0.88
LOOSE = 0.45  # times the weight of a phrase pair, for each unlinked word at its edges
# A pair's bonus: for each source word, for each times likeness and coverage, and if it is uncommon;
WORD, LIKENESS, COVERAGE, UNCOMMON = 0.0, 2.0, 0.35, 0.45
SHARE, LONGER = 0.75, -0.7  # for the log of its share of the weight, and each word more than usual;
TERM, OUTDATED = 3.5, -2.5  # and for each word that has its latest term, or goes against that.
IN_CORPUS = 0.5  # times TERM, if that came with a corpus and so was hardly chosen with care
# An n-gram's bonus: for how often it was seen, and how likely its last word is after the others.
SEEN, LIKELY, CONTEXT_PRIOR = 0.13, 0.2, 0.4
_USUAL_COUNT, _USUAL_CHANCE = 0.25, 0.05
_LEAST_SHARE = 0.02


@dataclass(slots=True)
class _Evidence:
    """For one translation of a phrase."""

    links: bytes
    weight: float = 0.0
    likeness: float = 0.0  # of its closest lesson
    latest: bool = False  # whether the last call with the phrase had it
    orientations: list[float] = field(default_factory=lambda: [0.0] * 6)


class Weighing:
    def __init__(
        self,
        words: Phrase,
        information: Mapping[bytes, float],
        examples: list[Example],
        background: Background,
    ) -> None:
        """The examples come with the latest first."""
        self._background, self._places = background, places_of(words)
        self._with: defaultdict[Phrase, list[tuple[Example, float]]] = defaultdict(list)
        counts: defaultdict[Phrase, float] = defaultdict(float)
        for example in examples:
            shared = self._places.keys() & example.places.keys()
            likeness = _share(words, shared, information)
            likeness *= 2 * len(words) / (len(words) + max(len(words), len(example.source)))
            for phrase in shared:
                self._with[phrase].append((example, likeness))
            for ngram in example.ngrams:
                counts[ngram] += likeness
        self._coverage = _share(words, self._with, information)
        self._ngrams = _ngram_bonuses(counts, self._coverage)
        sizes = [(len(example.source), len(example.target)) for example in examples]
        self._ratio = sum(size for _, size in sizes) / sum(size for size, _ in sizes)
        uncommon = (word for word in information if not background.is_common(word))
        self._latest = {word: self._latest_stems(word) for word in uncommon}

    def _latest_stems(self, word: bytes) -> dict[str, float]:
        """Those linked to the word in the last call that had it, each with how far it counts."""
        examples = [example for example, _ in self._with.get((word,), ())]
        examples = [example for example in examples if example.call == examples[0].call]
        shares: defaultdict[str, float] = defaultdict(float)
        for example in examples:
            for own in set(map(stem, example.linked_to(word))):
                shares[own] += (IN_CORPUS if example.in_corpus else 1) / len(examples)
        return shares

    def guide(self) -> Guide:
        taught = [
            Taught(start, start + len(phrase), target, seen.links, seen.orientations, bonus)
            for phrase, starts in self._places.items()
            if phrase in self._with
            for target, seen, bonus in self._translations(phrase)
            for start in starts
        ]
        return Guide(taught, self._ngrams, self._background.token)

    def _translations(self, phrase: Phrase) -> Iterator[tuple[Phrase, _Evidence, float]]:
        """Each with its bonus, which includes those of the n-grams inside it."""
        found, total = self._tally(phrase)
        uncommon = [i for i, word in enumerate(phrase) if word in self._latest]
        for target, seen in found.items():
            if seen.latest or seen.weight > _LEAST_SHARE * total:
                bonus = len(phrase) * (WORD + LIKENESS * seen.likeness + COVERAGE * self._coverage)
                bonus += UNCOMMON * len(uncommon) + SHARE * log(seen.weight / total)
                bonus += LONGER * (len(target) - self._ratio * len(phrase))
                for at in uncommon:
                    links = zip(seen.links[::2], seen.links[1::2])
                    bonus += self._as_term(
                        phrase[at], {stem(target[j]) for i, j in links if i == at}
                    )
                inner = *zip(target, target[1:]), *zip(target, target[1:], target[2:])
                yield target, seen, bonus + sum(map(self._ngrams.__getitem__, inner))

    def _as_term(self, word: bytes, stems: set[str]) -> float:
        """A translation unlike all those of the table is a term that someone chose."""
        usual, latest = self._background.stems[word], self._latest[word]
        is_term = bool(stems) and usual.isdisjoint(stems)
        if not stems.isdisjoint(latest):
            return TERM * is_term * max(latest.get(own, 0) for own in stems)
        return OUTDATED if latest and (is_term or usual.isdisjoint(latest)) else 0

    def _tally(self, phrase: Phrase) -> tuple[dict[Phrase, _Evidence], float]:
        """The evidence for each translation, and the weight of all the phrase's occurrences."""
        found: dict[Phrase, _Evidence] = {}
        examples, total, age = self._with[phrase], 0.0, 0
        call = examples[0][0].call
        unknown = len(phrase) == 1 and not self._background.count(phrase[0])
        for example, likeness in examples:
            call, age = example.call, age + (example.call != call)
            weight = exp(BY_LIKENESS * likeness) * OLDER**age
            total += weight * len(example.places[phrase])
            renderings = example.renderings(phrase) or (example.guesses(*phrase) if unknown else [])
            for words, links, (backward, forward), loose in renderings:
                seen, part = found.get(words) or _Evidence(links, latest=not age), LOOSE**loose
                found[words] = seen
                seen.weight += weight * part
                seen.likeness = max(seen.likeness, likeness)
                seen.orientations[backward] += part
                seen.orientations[3 + forward] += part
        return found, total


def _ngram_bonuses(counts: Mapping[Phrase, float], coverage: float) -> dict[Phrase, float]:
    """From the summed likeness of each n-gram's lessons."""
    contexts: defaultdict[Phrase, float] = defaultdict(lambda: CONTEXT_PRIOR)
    for ngram, count in counts.items():
        contexts[ngram[:-1]] += count
    return {
        ngram: coverage * SEEN * log1p(count / _USUAL_COUNT)
        + coverage * LIKELY * log1p(count / contexts[ngram[:-1]] / _USUAL_CHANCE)
        for ngram, count in counts.items()
    }


def _share(words: Phrase, had: Container[Phrase], information: Mapping[bytes, float]) -> float:
    """From 0 to 1: how much of a sentence's words and bigrams is among some phrases."""
    found = sum(information[word] for word in words if (word,) in had)
    bigrams = sum(bigram in had for bigram in zip(words, words[1:]))
    return (found / sum(map(information.__getitem__, words)) + bigrams / max(len(words) - 1, 1)) / 2
