"""From the lessons that a sentence recalls to bonuses for their phrases and n-grams.

The numbers were found by a random search for BLEU on development text of four kinds, together with
how often a corrected term is used again. docs/learning.md names the text.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import exp, log, log1p

from mtpipe.decoder.guide import Guide, Taught
from mtpipe.system.learning.background import Background, stem
from mtpipe.system.learning.example import Example, Phrase, places_of

# A lesson's weight is exp(BY_LIKENESS * likeness), times OLDER for each later call with the phrase.
BY_LIKENESS, OLDER = 4.0, 0.85
LOOSE = 0.45  # times the weight of a phrase pair, for each unlinked word at its edges
# A pair's bonus: for each source word, for each times the likeness, and for each uncommon one;
WORD, LIKENESS, UNCOMMON = 0.2, 1.7, 0.8
SHARE, REPEATS = 0.8, 0.2  # for the logs of its share of the weight, and of its count;
TERM, OUTDATED = 3.0, -2.0  # and for each word that has its latest term, or goes against that.
# An n-gram's bonus is NGRAM * log(1 + the summed likeness of its lessons / NGRAM_UNIT).
NGRAM, NGRAM_UNIT = 0.18, 0.18
_LEAST_SHARE = 0.02


@dataclass(slots=True)
class _Evidence:
    """For one translation of a phrase."""

    links: bytes
    weight: float = 0.0
    count: float = 0.0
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
            likeness = _likeness(words, example.source, shared, information)
            for phrase in shared:
                self._with[phrase].append((example, likeness))
            for ngram in example.ngrams:
                counts[ngram] += likeness
        self._ngrams = {own: NGRAM * log1p(count / NGRAM_UNIT) for own, count in counts.items()}
        uncommon = (word for word in information if not background.is_common(word))
        self._latest = {word: self._latest_stems(word) for word in uncommon}

    def _latest_stems(self, word: bytes) -> dict[str, float]:
        """How often each was linked to the word in the last call that had it."""
        examples = [example for example, _ in self._with.get((word,), ())]
        examples = [example for example in examples if example.call == examples[0].call]
        shares: defaultdict[str, float] = defaultdict(float)
        for example in examples:
            for own in set(map(stem, example.linked_to(word))):
                shares[own] += 1 / len(examples)
        return shares

    def guide(self) -> Guide:
        taught = [
            Taught(start, start + len(phrase), target, seen.links, seen.orientations, bonus)
            for phrase, starts in self._places.items()
            if phrase in self._with
            for target, seen, bonus in self._translations(phrase)
            for start in starts
        ]
        return Guide(taught, self._ngrams, self._background.tokens)

    def _translations(self, phrase: Phrase) -> Iterator[tuple[Phrase, _Evidence, float]]:
        """Each with its bonus, which includes those of the n-grams inside it."""
        found, total = self._tally(phrase)
        uncommon = [i for i, word in enumerate(phrase) if word in self._latest]
        for target, seen in found.items():
            if seen.latest or seen.weight > _LEAST_SHARE * total:
                bonus = len(phrase) * (WORD + LIKENESS * seen.likeness) + UNCOMMON * len(uncommon)
                bonus += SHARE * log(seen.weight / total) + REPEATS * log(seen.count)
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
                seen.count += part
                seen.likeness = max(seen.likeness, likeness)
                seen.orientations[backward] += part
                seen.orientations[3 + forward] += part
        return found, total


def _likeness(
    words: Phrase, other: Phrase, shared: set[Phrase], information: Mapping[bytes, float]
) -> float:
    """From 0 to 1: the share of the sentence's words and bigrams that the other has."""
    found = sum(information[word] for word in words if (word,) in shared)
    bigrams = sum(bigram in shared for bigram in zip(words, words[1:]))
    share = found / sum(map(information.__getitem__, words)) + bigrams / max(len(words) - 1, 1)
    return share * len(words) / (len(words) + max(len(words), len(other)))
