"""Cutting a corpus into words, unless someone has done so already.

Every segmenter has its own idea of a word, so ICU would cut even segmented text a little further,
and word positions would no longer be the user's. A text is taken as segmented if it has spaces at
most of the places where ICU would put them.
"""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from mtpipe.errors import strings
from mtpipe.files import Block
from mtpipe.progress import log

_ENOUGH = 2000  # word boundaries, after which the verdict stands
# In UTF-8, no letter of a script without spaces starts with one of these.
_OTHER_BYTES = bytes([*range(0xE0), 0xE2])


class WordCutter:
    """For the lines of one text, in order.

    Each is judged with those before it, so that a pipe is answered at once, and the result does not
    depend on how the text arrives.
    """

    def __init__(self) -> None:
        self._missing = self._present = 0  # spaces

    @property
    def is_segmented(self) -> bool:
        return self._missing <= self._present

    @property
    def is_sure(self) -> bool:
        return self._missing + self._present >= _ENOUGH

    def line(self, line: str) -> str:
        if line.isascii() or (self.is_sure and self.is_segmented):
            return line
        from mtpipe.text.segmenter import has_unspaced, segment  # slow to load

        if not has_unspaced(line):
            return line
        words = segment(line.replace("\u200b", " "))  # Khmer is often typed with these
        if not self.is_sure:
            given = line.split()
            self._missing += len(words.split()) - len(given)
            self._present += sum(map(has_unspaced, given)) - 1
        return line if self.is_segmented else words

    def lines(self, data: bytes) -> bytes:
        """As `line`, for whole lines in UTF-8."""
        if (self.is_sure and self.is_segmented) or not data.translate(None, _OTHER_BYTES):
            return data
        return b"\n".join(
            self.line(line.decode()).encode() if line.translate(None, _OTHER_BYTES) else line
            for line in data.split(b"\n")
        )

    def block(self, block: Block) -> Block:
        return block._replace(data=self.lines(block.data))


def segment_words(texts: Iterable[str]) -> list[str]:
    """The texts with a space between the words that the word aligner counts."""
    return list(map(WordCutter().line, strings(texts, "texts")))


def is_segmented(lines: Iterable[str]) -> bool:
    cutter = WordCutter()
    for line in takewhile(lambda _: not cutter.is_sure, lines):
        cutter.line(line)
    return cutter.is_segmented


def cut_pairs(pairs: Iterable[tuple[Block, ...]]) -> Iterator[tuple[Block, ...]]:
    """The blocks of a parallel corpus, with each side judged on its own."""
    cutters = WordCutter(), WordCutter()
    for pair in pairs:
        yield tuple(map(WordCutter.block, cutters, pair))
    for side, cutter in zip(("source", "target"), cutters):
        if not cutter.is_segmented:
            log.info("the %s has no spaces between its words, so it was cut into words", side)
