"""The previous sentence of a document, as more of the source (Tiedemann and Scherrer 2017).

A source line carries it after an LF, which no line holds. The network reads the sentence, its end,
and then the context's pieces, which have entries of their own in the vocabulary. So no architecture
needs to know of it, and a sentence has the same positions with any context or none.
"""

from collections.abc import Iterable

from mtpipe.neural.factors import surface

MOST_PIECES = 64  # of a longer context, only the end is read
_MARK = "\t"  # in no piece of the text itself
_ALONE = 10  # one training pair in so many goes without, as the first of a document has to


def attach(sentence: str, previous: str) -> str:
    return f"{sentence}\n{previous}" if _has_words(sentence) and _has_words(previous) else sentence


def detach(line: str) -> tuple[str, str]:
    sentence, _, previous = line.partition("\n")
    return sentence, previous


def alone(lines: Iterable[str]) -> list[str]:
    return [detach(line)[0] for line in lines]


def marked(pieces: list[str]) -> list[str]:
    return [_MARK + piece for piece in pieces[-MOST_PIECES:]]


def is_marked(piece: str) -> bool:
    return piece.startswith(_MARK)


class Reader:
    """Gives each line of a text its context, without factors. An empty line ends a document."""

    def __init__(self, wanted: bool, factors: int) -> None:
        self._wanted, self._factors, self._previous = wanted, factors, ""

    def __call__(self, line: str) -> str:
        if not self._wanted:
            return line
        previous, self._previous = self._previous, surface(line, self._factors)
        return attach(line, previous)


def thinned(lines: Iterable[str]) -> list[str]:
    """Or a corpus of long documents would never teach how to start one."""
    return [line if n % _ALONE else detach(line)[0] for n, line in enumerate(lines)]


def _has_words(line: str) -> bool:
    return bool(line.strip(" \t"))
