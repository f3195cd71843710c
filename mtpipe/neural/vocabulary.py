"""Lines as numbers. Pieces seen in the target language come first: only they can be written."""

from collections import Counter
from collections.abc import Iterable

from mtpipe.text.subwords import Subwords, join, learn, whole_words

SPECIALS = ["<blank>", "<unk>", "<s>", "</s>"]
PAD, UNKNOWN, START, END = range(4)
MAX_WHOLE_WORDS = 50_000  # of each language


class Vocabulary:
    def __init__(self, pieces: list[str], outputs: int, subwords: Subwords | None) -> None:
        self.pieces, self.outputs, self.subwords = pieces, outputs, subwords
        self.split = subwords.split if subwords else whole_words
        self._numbers = {piece: number for number, piece in enumerate(pieces) if number > END}

    @classmethod
    def learn(cls, sources: list[str], targets: list[str], size: int) -> "Vocabulary":
        """With a `size` of 0, words are left whole."""
        subwords = Subwords(learn(sources + targets, size)) if size else None
        split = subwords.split if subwords else whole_words
        pieces: dict[str, None] = {}
        ends = []
        for lines in (targets, sources):
            counts = Counter(piece for line in lines for piece in split(line))
            common = counts.most_common(None if size else MAX_WHOLE_WORDS)
            pieces |= {piece: None for piece, _ in common if piece not in SPECIALS}
            ends.append(len(SPECIALS) + len(pieces))
        return cls(SPECIALS + list(pieces), ends[0], subwords)

    def numbers(self, pieces: Iterable[str]) -> list[int]:
        return [self._numbers.get(piece, UNKNOWN) for piece in pieces]

    def source(self, line: str) -> list[int]:
        return [*self.numbers(self.split(line)), END]

    def target(self, line: str) -> list[int]:
        return [number if number < self.outputs else UNKNOWN for number in self.source(line)]

    def text(self, numbers: Iterable[int]) -> str:
        return join(self.pieces[number] for number in numbers if number > END)
