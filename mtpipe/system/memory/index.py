"""Finding the sentences with the least edit distance from a query, in words.

Each word has a chain of the sentences that hold it. The query's words are followed rarest first.
A sentence that has not been met after k of them lacks those k, which bounds how close it can be,
so the long chains of common words are seldom walked (prefix filtering; Chaudhuri et al. 2006).
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, grown
from mtpipe.system.memory.tokens import words_of

MAX_WORDS = 500  # a longer text is matched only exactly
_MOST_TIES = 32
_POSTING = np.dtype((np.record, [("sentence", "i4"), ("length", "i4"), ("previous", "i4")]))
_CHAIN = np.dtype((np.record, [("last", "i4"), ("postings", "i4")]))  # positions count from 1


class _Arrays(NamedTuple):
    words: Array  # of all sentences, one after another
    starts: Array
    removed: Array
    postings: Array  # one for each position in `words`
    chains: Array  # by word


class Index:
    """It is for one thread at a time."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._sentences: dict[str, int] = {}
        self._numbers: dict[str, int] = defaultdict(count(1).__next__)  # 0 is any unknown word
        kinds = np.int32, np.int64, np.bool_, _POSTING, _CHAIN
        self._arrays = _Arrays(*(np.zeros(1, kind) for kind in kinds))

    def extend(self, texts: Iterable[str]) -> None:
        first, words, ends, number = len(self._texts), array("i"), [], self._numbers.__getitem__
        for text in texts:
            if self._sentences.setdefault(text, len(self._texts)) == len(self._texts):
                self._texts.append(text)
                words.extend(map(number, islice(words_of(text), 2 * MAX_WORDS)))
                ends.append(len(words))
        last, at = len(self._texts), int(self._arrays.starts[first])
        sizes = at + len(words), last + 1, last, at + len(words), len(self._numbers) + 1
        self._arrays = arrays = _Arrays(*map(grown, self._arrays, sizes))
        arrays.words[at : at + len(words)] = words
        arrays.starts[first + 1 : last + 1] = np.array(ends, np.int64) + at
        _post(arrays, first, last)

    def remove(self, text: str) -> None:
        self._arrays.removed[self._sentences.pop(text)] = True

    def closest(self, text: str, least: int) -> tuple[int, list[str]]:
        """The best share of unchanged words in percent, and some texts with it, latest first."""
        query = np.array([self._numbers.get(word, 0) for word in words_of(text)], np.int32)
        if not 0 < len(query) <= MAX_WORDS:
            return 0, []
        percent, found = _closest(self._arrays, query, least)
        return percent, [self._texts[n] for n in sorted(found.tolist(), reverse=True)]


@compiled
def _post(index: _Arrays, first: int, last: int) -> None:
    for sentence in range(first, last):
        start, end = index.starts[sentence], index.starts[sentence + 1]
        for at in range(start, end):
            chain, posting = index.chains[index.words[at]], index.postings[at]
            if chain.last <= start:  # a word that is repeated is posted once
                posting.sentence, posting.length = sentence, end - start
                posting.previous, chain.last = chain.last, at + 1
                chain.postings += 1


@compiled
def _closest(index: _Arrays, query: Array, best: int) -> tuple[int, Array]:
    size, met = len(query), index.removed.copy()
    wanted, row = np.zeros(len(index.chains), np.bool_), np.empty(size + 1, np.int32)
    wanted[query] = True
    ties, tied = np.empty(_MOST_TIES, np.int32), 0
    rarity = np.array([index.chains[word].postings for word in query])
    for lacking, position in enumerate(np.argsort(rarity)):
        if _percent(size - lacking, size) < best + (tied == _MOST_TIES):
            break
        at = index.chains[query[position]].last
        while at:
            posting = index.postings[at - 1]
            at, longer = posting.previous, max(size, posting.length)
            needed = best + (tied == _MOST_TIES)
            if _percent(min(size - lacking, posting.length), longer) < needed:
                continue
            if met[posting.sentence]:
                continue
            met[posting.sentence] = True
            start = index.starts[posting.sentence]
            words = index.words[start : start + posting.length]
            if _percent(_count_wanted(words, wanted), longer) < needed:
                continue
            percent = _percent(longer - _distance(query, words, row), longer)
            if percent >= needed:
                best, tied = percent, (tied if percent == best else 0) + 1
                ties[tied - 1] = posting.sentence
    return best, ties[:tied]


@kernel
def _percent(part: int, whole: int) -> int:
    return 100 * part // whole


@kernel
def _count_wanted(words: Array, wanted: Array) -> int:
    total = 0
    for word in words:
        total += wanted[word]
    return total


@kernel
def _distance(query: Array, words: Array, row: Array) -> int:
    """Levenshtein's, with one row of the table."""
    for j in range(len(row)):
        row[j] = j
    for i, word in enumerate(words):
        diagonal, row[0] = row[0], i + 1
        for j in range(1, len(row)):
            replaced, diagonal = diagonal + (query[j - 1] != word), row[j]
            row[j] = min(replaced, row[j] + 1, row[j - 1] + 1)
    return row[len(query)]
