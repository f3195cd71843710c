"""What a small corpus says of single words, beyond its phrases.

Such a corpus lacks a fifth of a new text's words, and teaches too little of the rest. So the counts
of its word links give two more kinds of option, which `decoder.unknown_words` and `spare_words`
make: a guess from the translations of words that start alike, and leaving out a word that the
corpus often leaves out, such as an article. Every option is also scored on its spelling: how many
letters it has, and how many of their n-grams any sentence of the language would be likely to hold.
"""

import bisect
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import LEXICON, TABLE, Config, FileKind, Kind
from mtpipe.decoder.factors import next_token, word_part
from mtpipe.decoder.features.backoff import MAX_LETTERS, MIN_STEM, copy_text, is_word
from mtpipe.decoder.features.hooks import Files, Hooks
from mtpipe.decoder.records import PhrasePair
from mtpipe.files import TextFile, join_lines
from mtpipe.hashing import SEED, mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array
from mtpipe.text.filters import Memo
from mtpipe.vocabulary import as_array
from mtpipe.wordalign.forms import without_accents

LETTERS, TYPICAL, GUESSED, CAPITAL, DROPPED, UNLINKED = VALUES = range(6)
GUESSES = 8
MIN_COUNT, MIN_UNLINKED = 5, 0.3  # for a word to be left out: how often seen, and how often so
_ORDER = 6
_SENTENCE, _WORD = 60, 5  # letters in a typical one
_BITS = 18  # n-grams are counted by their hashes, and most that collide are rare
_AMPERSAND, _SEMICOLON = b"&;"
_LAST = chr(sys.maxunicode)


class Guess(NamedTuple):
    token: bytes
    forward: float  # p(target | source)
    reverse: float


class Lexicon:
    def __init__(self, file: TextFile) -> None:
        """From the lines of `mt-links lexicon --unlinked`."""
        self._links: dict[str, dict[str, int]] = defaultdict(dict)
        self.targets = Counter[str]()
        for number, line in enumerate(file.lines(), 1):
            fields = line.split("\t")
            count = int(fields[-1][:18]) if fields[-1].isdecimal() else 0
            if len(fields) != 5 or " " in line or not count:
                raise file.error("expected a line from mt-links lexicon --unlinked", number)
            self._links[fields[0]][fields[1]] = count
            self.targets[fields[1]] += count
        del self.targets[""]
        self._sorted = sorted((_folded(word), word) for word in self._links)
        self.chances = Memo(self._chances)

    def unlinked(self, word: str) -> float:
        """How often the corpus leaves the word out; 0 if that is no habit of it."""
        links = self._links.get(word, {})
        count, unlinked = sum(links.values()), links.get("", 0)
        # Two standard deviations keep rare words such as "except" from qualifying by chance.
        evident = unlinked > MIN_UNLINKED * count + math.sqrt(count)
        habit = count >= MIN_COUNT and evident and is_word(word)
        return unlinked / (count + 1) if habit else 0.0

    def guesses(self, word: str) -> list[Guess]:
        """The word's own links count first. What they leave open goes to ever shorter stems."""
        chances: dict[str, float] = defaultdict(float)
        rest, before = 1.0, 0
        for words, likeness in self._relatives(word):
            count = sum(sum(self._links[own].values()) for own in words)
            if count > before:
                for token, links in (pair for own in words for pair in self._links[own].items()):
                    chances[token] += rest * likeness * links / (count + 1)
                rest, before = rest / (count + 1), count
        chances.pop("", None)
        seen = sum(self._links.get(word, {}).values()) + 1
        return [
            Guess(token.encode(), chance, min(1, chance * seen / self.targets[token]))
            for token, chance in Counter(chances).most_common(GUESSES)
        ]

    def _relatives(self, word: str) -> Iterator[tuple[list[str], float]]:
        if len(word) > MAX_LETTERS or not is_word(word):
            return
        if word in self._links:
            yield [word], 1.0
        folded = _folded(word)
        for letters in range(len(folded), MIN_STEM - 1, -1):
            stem = folded[:letters]
            first, end = (bisect.bisect_left(self._sorted, (at,)) for at in (stem, stem + _LAST))
            yield [own for _, own in self._sorted[first:end]], letters / len(folded)

    def _chances(self, part: int) -> Array:
        """For each n-gram of letters, how likely a sentence is to hold it."""
        counts = np.zeros(1 << _BITS, np.float32)
        text = as_array(join_lines([" ".join([*self.targets, ""])])).copy()
        letters = _count(text, part, np.array([*self.targets.values()], np.float32), counts)
        return -np.expm1(counts * np.float32(-_SENTENCE / max(letters, 1)))


def _folded(word: str) -> str:
    return word.lower() if word.isascii() else without_accents(word.casefold())


def table_scores(config: Config, values: Array, forward: float, reverse: float) -> None:
    """Score an option as the first table would. The later half of its scores are the forward."""
    columns = config.columns[config.of_kind(TABLE)[0].name]
    values[columns], values[columns[: len(columns) // 2]] = math.log(forward), math.log(reverse)


class Spelling(NamedTuple):
    chances: Array  # none if the model has no lexicon
    part: int  # of each token
    column: int  # the feature's first
    weights: tuple[float, ...]


def _load(config: Config, files: Files) -> Spelling:
    part = word_part(config)
    for feature in config.of_kind(LEXICON):
        column = config.column(LEXICON)
        weights = tuple(config.weight(column + value) for value in (LETTERS, TYPICAL))
        return Spelling(files[feature.name].chances[part], part, column, weights)
    return Spelling(np.empty(0, np.float32), part, config.spare_column, (0.0, 0.0))


@kernel
def _next_letter(text: Array, at: int, end: int) -> int:
    """An entity is one letter, and so are the bytes of one character."""
    entity = text[at] == _AMPERSAND
    at += 1
    while at < end and (text[at - 1] != _SEMICOLON if entity else text[at] & 0xC0 == 0x80):
        at += 1
    return at


@kernel
def _visit(text: Array, start: int, end: int, table: Array, added: float) -> tuple[int, float]:
    """A word's letters, and the sum of the table over its n-grams, which first gain `added`."""
    letters, total = 0, 0.0
    while start < end:
        key, at, order = SEED, start, 0
        while at < end and order < _ORDER:
            following = _next_letter(text, at, end)
            for byte in text[at:following]:
                key = mix(key, byte)
            slot, at, order = key >> np.uint64(64 - _BITS), following, order + 1
            if added:  # threads share the table once it is made
                table[slot] += added
            total += table[slot]
        letters, start = letters + 1, _next_letter(text, start, end)
    return letters, total


@compiled
def _count(text: Array, part: int, frequencies: Array, counts: Array) -> float:
    """Returns the letters of the whole corpus."""
    letters, following = 0.0, 0
    for frequency in frequencies:
        start, end, following = next_token(text, following, part)
        letters += frequency * _visit(text, start, end, counts, frequency)[0]
    return letters


@kernel
def _score_alone(
    spelling: Spelling, pair: PhrasePair, option: np.record, values: Array, floor: float
) -> None:
    following = 0
    for _ in range(option.words if len(spelling.chances) else 0):
        start, end, following = next_token(pair.target, following, spelling.part)
        letters, typical = _visit(pair.target, start, end, spelling.chances, 0.0)
        for place, value in enumerate((letters / _WORD, typical / _ORDER)):
            values[spelling.column + place] += value
            option.estimate += spelling.weights[place] * value


_FILE = FileKind("lexicon{}.tsv", lambda path, threads: Lexicon(TextFile(path)), copy_text)
HOOKS = Hooks(
    {LEXICON: Kind(("path",), lambda ini, feature: len(VALUES), file=_FILE)},
    _load,
    score_alone=_score_alone,
)
