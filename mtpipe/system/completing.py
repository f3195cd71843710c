"""Completing a translation that a person has begun to type."""

import unicodedata
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mtpipe.decoder.guide import Prefix
from mtpipe.documents.segments import text_of
from mtpipe.ragged import Array
from mtpipe.system.drafts import Drafter, Request
from mtpipe.system.engines.engine import Engine

if TYPE_CHECKING:  # a neural system has no need of the decoder
    from mtpipe.system.learning.teacher import Teacher

MAX_WORDS = 250  # in a sentence or prefix that steers the search
_LEAST_GUESSED = 3  # bytes of a word, before the vocabulary is asked to finish it


class Completer:
    """`drafter` must have no memory, so that the engine is given every sentence."""

    def __init__(self, drafter: Drafter, engine: Engine, teacher: "Teacher") -> None:
        self._drafter, self._engine, self._teacher = drafter, engine, teacher

    def steered(self, text: str, prefix: str) -> str | None:
        """A translation with the prefix's words first, unless the text is not one sentence."""
        [draft] = self._drafter.prepare([Request([text])])
        [words] = self._teacher.preparer.target_words([prefix])
        if len(draft.prepared) != 1 or not words:
            return None
        sentence = draft.prepared[0].sentence
        if not 0 < len(sentence.words) <= MAX_WORDS or len(words) > MAX_WORDS:
            return None
        guess = self._commonest(words[-1]) if _in_word(prefix[-1]) else b""
        found = self._engine.translate([sentence._replace(prefix=Prefix(words, guess))])
        return text_of(self._drafter.restore(draft, found))

    def _commonest(self, letters: bytes) -> bytes:
        """Of the target words that start so."""
        words, ranks = self._vocabulary
        first, end = (bisect_left(words, own) for own in (letters, letters + b"\xff"))
        if first == end or len(letters) < _LEAST_GUESSED:
            return letters
        return words[first + int(ranks[first:end].argmin())]

    @cached_property
    def _vocabulary(self) -> tuple[list[bytes], Array]:
        """In alphabetical order, with their ranks by frequency."""
        words = self._teacher.background.target_words()
        ranks = sorted(range(len(words)), key=words.__getitem__)
        return [words[rank] for rank in ranks], np.array(ranks)


def spliced(prefix: str, translation: str) -> str:
    """The prefix as it was typed, and what follows the translation's part that is most like it.

    The two may differ in case, spacing and marks, or altogether if the search was not steered.
    """
    folded = np.array([ord(character.lower()[0]) for character in translation], np.int64)
    distances = steps = np.arange(len(translation) + 1)
    for character in prefix:
        row = distances + 1
        row[1:] = np.minimum(row[1:], distances[:-1] + (folded != ord(character.lower()[0])))
        distances = np.minimum.accumulate(row - steps) + steps
    ends = np.flatnonzero(distances == distances.min()).tolist()
    alike = [end for end in ends if translation[:end][-1:].lower() == prefix[-1:].lower()]
    end = (alike or ends)[-1]
    while not alike and end < len(translation) and _in_word(translation[end]):
        end += 1  # the rest of another word would not fit
    return prefix + (translation[end:].lstrip() if prefix[-1:].isspace() else translation[end:])


def _in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"
