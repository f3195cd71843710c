"""A lesson as words: its links, its phrase pairs and its n-grams."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.guide import OPENING
from mtpipe.jit import compiled
from mtpipe.phrases.extraction import OCCURRENCE, Alignment, extract_from
from mtpipe.phrases.reordering import MONOTONE, orient_all
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.system.learning.file import Lesson

LONGEST = 7  # words in a phrase
Phrase = tuple[bytes, ...]
_LINK = re.compile(r"([0-9]{1,4})-([0-9]{1,4})")


class Rendering(NamedTuple):
    """What a source phrase became at one place."""

    words: Phrase
    links: bytes
    orientations: tuple[int, int]  # to the phrase before, and to the next
    loose: int  # unlinked words at the edges of either side


class Example:
    def __init__(self, lesson: Lesson, in_corpus: bool = False) -> None:
        self.call, self.in_corpus = lesson.call, in_corpus
        self.source = tuple(lesson.source_words.encode().split(b" "))
        self.target = tuple(lesson.target_words.encode().split(b" "))
        links = {(int(i), int(j)) for i, j in _LINK.findall(lesson.links)}
        self.links = sorted(
            (i, j) for i, j in links if i < len(self.source) and j < len(self.target)
        )
        self._renderings: dict[Phrase, list[Rendering]] = {}

    def linked_to(self, word: bytes) -> list[bytes]:
        """Where it comes first."""
        place = self.source.index(word)
        return [self.target[j] for i, j in self.links if i == place]

    @cached_property
    def places(self) -> dict[Phrase, list[int]]:
        return places_of(self.source)

    @cached_property
    def ngrams(self) -> set[Phrase]:
        words = (OPENING, *self.target)
        return {*zip(words, words[1:]), *zip(words, words[1:], words[2:])}

    def renderings(self, phrase: Phrase) -> list[Rendering]:
        if phrase not in self._renderings:
            spans = ((start, len(phrase)) for start in self.places[phrase])
            self._renderings[phrase] = [
                self._rendering(*span, *found)
                for span in spans
                for found in self._pairs.get(span, ())
            ]
        return self._renderings[phrase]

    def guesses(self, word: bytes) -> list[Rendering]:
        """For a word that is no phrase by itself, since its links are shared or lie apart."""
        return [Rendering((own,), b"\0\0", (MONOTONE, MONOTONE), 1) for own in self.linked_to(word)]

    def _rendering(self, start: int, size: int, at: int, length: int, *ways: int) -> Rendering:
        links = [(i - start, j - at) for i, j in self.links if start <= i < start + size]
        sources, targets = zip(*links)
        loose = min(sources) + size - 1 - max(sources) + min(targets) + length - 1 - max(targets)
        spelled = bytes(position for link in links for position in link)
        return Rendering(self.target[at : at + length], spelled, (ways[0], ways[1]), loose)

    @cached_property
    def _pairs(self) -> dict[tuple[int, int], list[list[int]]]:
        """For a source span's start and length: those of its translations, and orientations."""
        alignment, pairs = self._alignment(), defaultdict(list)
        room = np.empty(len(alignment.target_barriers) * LONGEST**3, OCCURRENCE)
        found = room[: _extract_all(alignment, room)]
        orient_all(alignment, found, True)
        for source, target, size, *rest in found.tolist():  # counted from the barriers
            pairs[source - 1, size].append([target - 1, *rest])
        return pairs

    def _alignment(self) -> Alignment:
        """Between barriers, which are linked to each other."""
        ends = len(self.source) + 1, len(self.target) + 1
        links = sorted([(0, 0), *((j + 1, i + 1) for i, j in self.links), ends[::-1]])
        first, last = np.full(ends[0] + 1, ends[1] + 1), np.full(ends[0] + 1, -1)
        for j, i in links:
            first[i], last[i] = min(first[i], j), j
        targets, sources = np.array(links).T.copy()
        barriers = (np.arange(end + 1) % end == 0 for end in ends)
        return Alignment(Ragged(sources, offsets(np.bincount(targets))), first, last, *barriers)


@compiled
def _extract_all(alignment: Alignment, out: Array) -> int:
    """`extraction.extract` is for batches, and takes longer to clear its buffer than this does."""
    size, anywhere = 0, (0, len(alignment.source_barriers))
    for target in range(len(alignment.target_barriers)):
        size += extract_from(alignment, LONGEST, target, anywhere, out[size:])
    return size


def places_of(words: Phrase) -> dict[Phrase, list[int]]:
    """Where each phrase starts."""
    places: dict[Phrase, list[int]] = {}
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST, len(words)) + 1):
            places.setdefault(words[start:end], []).append(start)
    return places
