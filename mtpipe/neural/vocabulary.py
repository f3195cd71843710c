"""Lines as numbers. Pieces seen in the target language come first: only they can be written."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain, repeat
from typing import Any

import numpy as np

from mtpipe.neural.context import Reader, alone, detach, is_marked, marked
from mtpipe.neural.factors import Factors, Piece, packed, surface
from mtpipe.ragged import Ragged, from_rows
from mtpipe.text.subwords import Subwords, join, learn, whole_words, word_numbers

SPECIALS = ["<blank>", "<unk>", "<s>", "</s>"]
PAD, UNKNOWN, START, END = range(4)
MAX_WHOLE_WORDS = 50_000  # of each language


class Vocabulary:
    def __init__(
        self,
        pieces: list[str],
        outputs: int,
        subwords: Subwords | None,
        factors: Factors | None = None,
    ) -> None:
        self.pieces, self.outputs, self.subwords = pieces, outputs, subwords
        self.factors = factors or Factors([])  # of source words
        self.split = subwords.split if subwords else whole_words
        self._numbers = {piece: number for number, piece in enumerate(pieces) if number > END}
        self.has_context = any(map(is_marked, pieces[-1:]))

    @classmethod
    def learn(
        cls, sources: list[str], targets: list[str], size: int, source_factors: int = 0
    ) -> "Vocabulary":
        """With a `size` of 0, words are left whole."""
        contexts, sources = [detach(line)[1] for line in sources], alone(sources)
        factors = Factors.learn(sources, source_factors)
        sources = [surface(line, source_factors) for line in sources]
        subwords = Subwords(learn(sources + targets, size)) if size else None
        split = subwords.split if subwords else whole_words
        pieces: dict[str, None] = {}
        ends = []
        in_contexts = (marked(split(line)) for line in contexts if line)
        for rows in (map(split, targets), map(split, sources), in_contexts):
            counts = Counter(piece for row in rows for piece in row)
            common = counts.most_common(None if size else MAX_WHOLE_WORDS)
            pieces |= {piece: None for piece, _ in common if piece not in SPECIALS}
            ends.append(len(SPECIALS) + len(pieces))
        return cls(SPECIALS + list(pieces), ends[0], subwords, factors)

    def numbers(self, pieces: Iterable[str]) -> list[int]:
        return [self._numbers.get(piece, UNKNOWN) for piece in pieces]

    def split_source(self, line: str) -> list[str]:
        """As `split`, for a line whose words have this vocabulary's factors."""
        line = detach(line)[0]
        pieces = self.split(surface(line, len(self.factors)))
        if not self.factors:
            return pieces
        factors = [packed(numbers) for numbers in self.factors.numbers(line)]
        return [Piece(piece, factors[word]) for piece, word in zip(pieces, word_numbers(pieces))]

    def split_context(self, line: str) -> list[str]:
        return self.split(previous) if (previous := detach(line)[1]) else []

    def reader(self) -> Reader:
        """For the lines of one source text."""
        return Reader(self.has_context, len(self.factors))

    def source_rows(
        self, sources: Iterable[list[str]], contexts: Iterable[list[str]] = ()
    ) -> Ragged:
        """What a network reads for the results of `split_source`, or for parts of them."""
        rows = map(self._source, sources, chain(contexts, repeat([])))
        return from_rows(rows, np.int64 if self.factors else np.int32)

    def sources(self, lines: Collection[str]) -> Ragged:
        return self.source_rows(map(self.split_source, lines), map(self.split_context, lines))

    def _source(self, pieces: list[Any], context: list[str]) -> list[int]:
        numbers = self.numbers(pieces)
        if self.factors:
            numbers = [number + piece.factors for number, piece in zip(numbers, pieces)]
        return [*numbers, END, *filter(None, map(self._numbers.get, marked(context)))]

    def target(self, line: str) -> list[int]:
        return [*(n if n < self.outputs else UNKNOWN for n in self.numbers(self.split(line))), END]

    def targets(self, lines: Iterable[str]) -> Ragged:
        return from_rows(map(self.target, lines))

    def text(self, numbers: Iterable[int]) -> str:
        return join(self.pieces[number] for number in numbers if number > END)
