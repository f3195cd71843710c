"""GIZA's A3 files: one direction's links, in three lines per pair.

    # Sentence pair (1) source length 2 target length 3 alignment score : 0.01
    the small house
    NULL ({ 1 }) kleines ({ 2 }) Haus ({ 3 })

Each word of the second line is listed, counting from 1, under the word that it links to.
"""

import itertools
import re
from collections.abc import Iterable, Iterator

from mtpipe.files import BLOCK_BYTES, Block, StrPath, TextFile

_MARK = b"# Sentence pair"
_HEADER = re.compile(rb"# Sentence pair \((\d+)\)")
_ENTRY = re.compile(rb"[ \t]*[^ \t]+ \(\{((?: \d{1,9})*) \}\)")
_ENTRIES = re.compile(rb"(?:%b)++[ \t]*" % _ENTRY.pattern)


def format_a3(
    number: int, given: list[bytes], emitted: list[bytes], links: Iterable[list[int]], score: float
) -> bytes:
    """Links are (given, emitted), at most one for each emitted word."""
    choices = {j: i + 1 for i, j in links}
    entries = [[word, b"({"] for word in (b"NULL", *given)]
    for j in range(len(emitted)):
        entries[choices.get(j, 0)].append(b"%d" % (j + 1))
    header = b"%b (%d) source length %d target length %d alignment score : %g"
    return b"%b\n%b\n%b\n" % (
        header % (_MARK, number, len(given), len(emitted), score),
        b"".join(word + b" " for word in emitted),
        b"".join(b" ".join(entry) + b" }) " for entry in entries),
    )


class LinkFile(TextFile):
    """A file of source-target links, or an A3 file that reads as one."""

    reverse: bool  # whether an A3 file's second lines are the source

    def __new__(cls, path: StrPath, reverse: bool) -> "LinkFile":
        file = super().__new__(cls, path, None)
        file.reverse = reverse
        return file

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[Block]:
        blocks = super().blocks(size)
        for first in blocks:
            whole = itertools.chain([first], blocks)
            yield from self._convert(whole) if first.data.startswith(_MARK) else whole

    def _convert(self, blocks: Iterable[Block]) -> Iterator[Block]:
        pairs, lines = 0, []
        for block in blocks:
            lines += block.data.split(b"\n")[:-1]
            whole = len(lines) // 3
            rows = [self._links(pairs + n + 1, *lines[3 * n : 3 * n + 3]) for n in range(whole)]
            if rows:
                yield Block(b"".join(rows), pairs + 1)
            pairs, lines = pairs + whole, lines[3 * whole :]
        if b"".join(lines).strip():
            raise self.error("ends within a sentence pair; is it truncated?", 3 * pairs + 1)

    def _links(self, number: int, header: bytes, sentence: bytes, entries: bytes) -> bytes:
        if not (match := _HEADER.match(header)) or match[1] != b"%d" % number:
            message = f"expected '# Sentence pair ({number})'; merge mgiza's parts in order"
            raise self.error(message, 3 * number - 2)
        if not _ENTRIES.fullmatch(entries):
            raise self.error("expected words with their links, such as das ({ 1 2 })", 3 * number)
        lists = _ENTRY.findall(entries.rstrip())[1:]
        links = [(i, int(j) - 1) for i, listed in enumerate(lists) for j in listed.split()]
        words = len(sentence.split())
        if not all(0 <= j < words for _, j in links):
            raise self.error(f"a link is outside the sentence's {words} words", 3 * number)
        order = -1 if self.reverse else 1
        return b" ".join(b"%d-%d" % link[::order] for link in links) + b"\n"
