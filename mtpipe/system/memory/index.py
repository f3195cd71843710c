"""Finding the sentences with the least edit distance from a query, in words.

Each word has a list of the sentences that hold it. Walking the lists of the query's words counts
how many of them each sentence has, which bounds how close it can be. The longest lists are not
walked, and their words are taken to be everywhere. Few sentences are then left to compare.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, grown, offsets
from mtpipe.system.memory.tokens import chunk_words, chunks_of, words_of
from mtpipe.text.filters import Memo

MAX_WORDS = 500  # a longer text is matched only exactly
_MOST_TIES = 32
_COMMON = 10  # a word in more than one sentence of so many
_LIST = np.dtype((np.record, [("start", "i8"), ("used", "i4"), ("room", "i4")]))


class _Arrays(NamedTuple):
    words: Array  # of all sentences, one after another
    starts: Array
    removed: Array
    postings: Array  # the lists. One that is full moves to the end, with room to grow
    lists: Array  # by word


class Index:
    """It is for one thread at a time."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._sentences: dict[str, int] = {}
        self._numbers: dict[str, int] = defaultdict(count(1).__next__)  # 0 is any unknown word
        self._postings = 0  # how many places are given out
        kinds = np.int32, np.int64, np.bool_, np.int32, _LIST
        self._arrays = _Arrays(*(np.zeros(1, kind) for kind in kinds))

    def extend(self, texts: Iterable[str]) -> None:
        first, at = len(self._texts), int(self._arrays.starts[len(self._texts)])
        words, ends = self._numbered(texts)
        last, counts = len(self._texts), np.bincount(words, minlength=len(self._numbers) + 1)
        lists = grown(self._arrays.lists, len(counts))[: len(counts)]
        full = np.flatnonzero(lists["used"] + counts > lists["room"])
        places = self._postings + offsets(2 * lists["used"][full] + counts[full])
        self._postings = int(places[-1])
        sizes = at + len(words), last + 1, last, self._postings, len(counts)
        self._arrays = arrays = _Arrays(*map(grown, self._arrays, sizes))
        arrays.words[at : at + len(words)] = words
        arrays.starts[first + 1 : last + 1] = ends + at
        _move(arrays, full, places)
        _post(arrays, first, last)

    def _numbered(self, texts: Iterable[str]) -> tuple[Array, Array]:
        """The words of the texts that are new, and where each text ends."""
        number, data, ends = self._numbers.__getitem__, bytearray(), []
        packed = Memo[str, bytes](lambda own: array("i", map(number, chunk_words(own))).tobytes())
        for text in texts:
            if self._sentences.setdefault(text, len(self._texts)) == len(self._texts):
                self._texts.append(text)
                data += b"".join(map(packed.__getitem__, chunks_of(text)))
                ends.append(len(data) // 4)
        return np.frombuffer(data, np.int32), np.array(ends, np.int64)

    def remove(self, text: str) -> None:
        self._arrays.removed[self._sentences.pop(text)] = True

    def closest(self, text: str, least: int) -> tuple[int, list[str]]:
        """The best share of unchanged words in percent, and some texts with it, latest first."""
        query = np.array([self._numbers.get(word, 0) for word in words_of(text)], np.int32)
        if not 0 < len(query) <= MAX_WORDS:
            return 0, []
        words = np.unique(query)
        words = words[np.argsort(-self._arrays.lists["used"][words])]
        percent, found = _closest(self._arrays, len(self._texts), query, words, least)
        return percent, [self._texts[n] for n in found.tolist()]


@compiled
def _move(index: _Arrays, words: Array, places: Array) -> None:
    for n, word in enumerate(words):
        own = index.lists[word]
        for at in range(own.used):
            index.postings[places[n] + at] = index.postings[own.start + at]
        own.start, own.room = places[n], places[n + 1] - places[n]


@compiled
def _post(index: _Arrays, first: int, last: int) -> None:
    for sentence in range(first, last):
        for word in index.words[index.starts[sentence] : index.starts[sentence + 1]]:
            own = index.lists[word]
            if not own.used or index.postings[own.start + own.used - 1] != sentence:
                index.postings[own.start + own.used] = sentence
                own.used += 1


@compiled
def _closest(
    index: _Arrays, sentences: int, query: Array, distinct: Array, best: int
) -> tuple[int, Array]:
    """`distinct` has each word of the query once, the commonest first."""
    size, wanted = len(query), np.zeros(len(index.lists), np.int16)
    for word in query:
        wanted[word] += 1
    shared, assumed = np.zeros(sentences, np.int16), 0
    for word in distinct:
        own, times = index.lists[word], wanted[word]
        if own.used > sentences // _COMMON and _percent(2 * (assumed + times), size) <= best:
            assumed += times
        else:
            for sentence in index.postings[own.start : own.start + own.used]:
                shared[sentence] += times
    ties, tied, row = np.empty(_MOST_TIES, np.int32), 0, np.empty(size + 1, np.int32)
    for sentence in range(sentences - 1, -1, -1):
        needed, most = best + (tied == _MOST_TIES), shared[sentence] + assumed
        if 100 * most < needed * size or index.removed[sentence]:
            continue
        words = index.words[index.starts[sentence] : index.starts[sentence + 1]]
        longer = max(size, len(words))
        if 100 * min(most, len(words)) < needed * longer:
            continue
        if _percent(_overlap(words, wanted), longer) < needed:
            continue
        percent = _percent(longer - _distance(query, words, row), longer)
        if percent >= needed:
            best, tied = percent, (tied if percent == best else 0) + 1
            ties[tied - 1] = sentence
    return best, ties[:tied]


@kernel
def _percent(part: int, whole: int) -> int:
    return 100 * part // whole


@kernel
def _overlap(words: Array, wanted: Array) -> int:
    """How many of the words the query has, each as often as it has it."""
    total = 0
    for word in words:
        total += wanted[word] > 0
        wanted[word] -= 1
    for word in words:
        wanted[word] += 1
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
