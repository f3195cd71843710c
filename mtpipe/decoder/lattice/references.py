"""The translations that forced decoding may give, and the file that holds them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mtpipe.files import TextFile
from mtpipe.formats.xml_input import split

MAX_WORDS = 10_000  # in all the references of one sentence
_NUMBERED = re.compile(rb"([0-9]{1,9})\t(.*)", re.DOTALL)


def read_references(files: Iterable[TextFile], first: int) -> dict[int, list[bytes]]:
    """By sentence, from 0. A line is for the next sentence, unless `NUMBER<tab>` names one."""
    found: dict[int, list[bytes]] = defaultdict(list)
    for file in files:
        sentence = -1
        for number, line in enumerate(map(str.encode, file.lines()), 1):
            named = _NUMBERED.fullmatch(line)
            sentence, text = (int(named[1]) - first, named[2]) if named else (sentence + 1, line)
            found[sentence].append(text)
            if sum(1 + len(split(own)) for own in found[sentence]) > MAX_WORDS:
                message = f"a sentence has over {MAX_WORDS:,} words of references; shorten them"
                raise file.error(message, number)
    return dict(found)


class References:
    """One sentence's, as a trie. A place is a prefix of some of them, and 0 is the empty one."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self._next: dict[tuple[int, bytes], int] = {}
        self._before: dict[bytes, list[int]] = defaultdict(list)
        ends = []
        for text in texts:
            place = 0
            for word in split(text):
                if (place, word) not in self._next:
                    self._next[place, word] = len(self._next) + 1
                    self._before[word].append(place)
                place = self._next[place, word]
            ends.append(place)
        self.complete = np.zeros(len(self._next) + 1, bool)  # by place
        self.complete[ends] = True

    def steps(self, words: Sequence[bytes]) -> Iterator[tuple[int, int]]:
        """The places between which these words stand."""
        for before in self._before.get(words[0], ()) if words else range(len(self.complete)):
            place = before
            if all(place := self._next.get((place, word), 0) for word in words):
                yield before, place
