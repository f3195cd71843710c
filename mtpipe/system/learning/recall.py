"""Finding the lessons that bear on a sentence.

Only a lesson that shares an uncommon word with the sentence is recalled, so others leave it as it
was, and the work for a sentence does not grow with the number of lessons.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import nlargest
from math import log

from mtpipe.decoder.guide import Guide
from mtpipe.system.learning.background import Background
from mtpipe.system.learning.example import Example
from mtpipe.system.learning.file import Lesson
from mtpipe.system.learning.weighing import Weighing

SEARCHED = 200  # of the latest lessons with a word
CLOSEST = 25  # of those are recalled, with the latest,
RECALLED = 125  # or fewer, if a sentence's words would otherwise recall more than this
CORRECTIONS = 100  # pairs in one call; more are a corpus
_ALIGNED_BY = 10
_MAX_WORDS = 1000  # in a sentence that recalls any


class Recall:
    """One thread may change it while others ask."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._lessons: list[Lesson] = []
        self._replaced: set[int] = set()
        self._with_word: defaultdict[bytes, list[int]] = defaultdict(list)
        self._call_sizes = Counter[int]()
        self._example = lru_cache(2048)(self._new_example)

    def _new_example(self, number: int) -> Example:
        lesson = self._lessons[number]
        return Example(lesson, self._call_sizes[lesson.call] > CORRECTIONS)

    def add(self, lesson: Lesson) -> int:
        """Returns its number."""
        number = len(self._lessons)
        self._lessons.append(lesson)
        self._call_sizes[lesson.call] += 1
        for word in set(lesson.source_words.encode().split(b" ")) if lesson.links else ():
            self._with_word[word].append(number)
        return number

    def remove(self, number: int) -> None:
        self._replaced.add(number)

    def _latest(self, word: bytes, most: int) -> list[int]:
        return [n for n in self._with_word.get(word, [])[-most:] if n not in self._replaced]

    def linked_to(self, word: bytes) -> Iterator[list[bytes]]:
        return (self._example(n).linked_to(word) for n in self._latest(word, _ALIGNED_BY))

    def guide(self, words: Sequence[bytes]) -> Guide | None:
        if len(words) > _MAX_WORDS or not (
            examples := [*map(self._example, self._recalled(words))]
        ):
            return None
        information = {word: self._information(word) for word in words}
        return Weighing(tuple(words), information, examples, self._background).guide()

    def _information(self, word: bytes) -> float:
        count = self._background.count(word) + len(self._with_word.get(word, ()))
        return log(2 + self._background.size / (1 + count))

    def _recalled(self, words: Sequence[bytes]) -> list[int]:
        """The latest first."""
        telling = [word for word in dict.fromkeys(words) if not self._background.is_common(word)]
        lists = {word: self._latest(word, SEARCHED) for word in telling}
        scores: defaultdict[int, float] = defaultdict(float)
        for word, numbers in lists.items():
            information = self._information(word)
            for number in numbers:
                scores[number] += information
        most = _quota(list(map(len, lists.values())))
        chosen = {
            number
            for numbers in lists.values()
            for number in numbers[-1:] + nlargest(most, reversed(numbers), scores.__getitem__)
        }
        return sorted(chosen, reverse=True)


def _quota(sizes: list[int]) -> int:
    """How many lessons each word may recall, given how many each has."""
    fitting = (n for n in range(CLOSEST, 1, -1) if sum(min(n, size) for size in sizes) <= RECALLED)
    return next(fitting, 1)
