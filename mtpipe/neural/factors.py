"""Words with factors, as in Hunde|Hund|NN (Sennrich and Haddow 2016).

A piece's number carries those of its word's factors in its higher bits. So batches, searches and
architectures handle one number for each piece, and only the embedding takes it apart.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.text.subwords import words

MAX_FACTORS, PIECE_BITS, FACTOR_BITS = 3, 21, 14
MAX_VALUES = (1 << FACTOR_BITS) - 1
NONE = 0  # the number of a value that was too rare to learn


class Piece(str):
    """It keeps its word's factors while a line is cut into parts."""

    factors: int

    def __new__(cls, text: str, factors: int) -> "Piece":
        piece = super().__new__(cls, text)
        piece.factors = factors
        return piece


class Factors:
    """The values of each factor, numbered from 1."""

    def __init__(self, values: list[list[str]]) -> None:
        self.values = values
        self._numbers = [{value: n for n, value in enumerate(own, 1)} for own in values]

    @classmethod
    def learn(cls, lines: Iterable[str], count: int) -> "Factors":
        """Values that occur once are left out, so that a network is used to unknown ones."""
        counts = [Counter[str]() for _ in range(count)]
        for line in lines if count else ():
            for own, column in zip(counts, list(zip(*fields(line, count)))[1:]):
                own.update(filter(None, column))
        return cls([[v for v, n in own.most_common(MAX_VALUES) if n > 1] for own in counts])

    def __len__(self) -> int:
        return len(self.values)

    def numbers(self, line: str) -> list[list[int]]:
        """(word, factor)"""
        return [
            [numbers.get(value, NONE) for numbers, value in zip(self._numbers, values)]
            for _, *values in fields(line, len(self))
        ]


def fields(line: str, count: int) -> list[list[str]]:
    """Each token's word and factors. The word may hold bars."""
    rows = [token.rsplit("|", count) for token in words(line)]
    for row in rows:
        if len(row) <= count or not row[0]:
            token, form = "|".join(row)[:40], "word" + "|factor" * count
            raise UserError(f"{token!r} is not written as {form}; add factors with mt-classes join")
    return rows


def check_factors(lines: Iterable[str], count: int, file: TextFile, first_line: int) -> None:
    """To name the place of a word that lacks one. A word may hold a bar, but not every word."""
    for number, line in enumerate(lines if count else (), first_line):
        try:
            rows = fields(line, count)
        except UserError as error:
            raise file.error(str(error), number) from None
        if len(rows) > 2 and all("|" in word.strip("|") for word, *_ in rows):
            raise file.error(f"its words have more factors than {count}; give as many", number)


def surface(line: str, count: int) -> str:
    return " ".join(row[0] for row in fields(line, count)) if count else line


def packed(factors: list[int]) -> int:
    """To be added to a piece's number."""
    return sum(number << PIECE_BITS + FACTOR_BITS * n for n, number in enumerate(factors))


def unpacked(number: Any, count: int) -> list[Any]:
    """The piece and each factor, of a number or of a tensor of them."""
    factors = (number >> PIECE_BITS + FACTOR_BITS * n & MAX_VALUES for n in range(count))
    return [number & (1 << PIECE_BITS) - 1, *factors]
