"""Which corpora a joined text is made of: a row of `lines TAB weight TAB name` for each, in order.

A line of weight 20 counts as much as twenty of weight 1. The name is optional.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import Block, StrPath, TextFile, join_lines, write_chunks

WEIGHTS = range(1, 10_001)
_ROW = re.compile(r"\s*([0-9]{1,12})\s+([0-9]{1,12})(?:\s+(.*))?")


class Part(NamedTuple):
    lines: int
    weight: int = 1
    name: str = ""


def read_mixture(path: StrPath) -> list[Part]:
    file, parts = TextFile(path), []
    for number, line in enumerate(file.lines(), 1):
        if (row := _ROW.fullmatch(line)) and int(row[2]) in WEIGHTS:
            parts.append(Part(int(row[1]), int(row[2]), row[3] or ""))
        elif line.strip():
            weight = f"a whole weight from {WEIGHTS[0]} to {WEIGHTS[-1]}"
            raise file.error(f"expected a number of lines and {weight}", number)
    if not parts:
        raise file.error("is empty; give a number of lines and a weight for each corpus")
    return parts


def write_mixture(parts: Iterable[Part], path: StrPath = "-") -> None:
    write_chunks([join_lines("\t".join(map(str, part)) for part in parts)], path)


def by_part(
    texts: Iterable[Sequence[Block]], parts: Sequence[Part]
) -> Iterator[tuple[int, Sequence[Block]]]:
    """Line-parallel blocks, cut so that each lies in one part, with the number of that part.

    With no parts, all the text is part 0.
    """
    if not parts:
        yield from ((0, blocks) for blocks in texts)
        return
    ends, number, line = list(itertools.accumulate(part.lines for part in parts)), 0, 0
    for blocks in texts:
        last = line + blocks[0].data.count(b"\n")
        while line < min(last, ends[-1]):
            while ends[number] == line:
                number += 1
            lines = min(last, ends[number]) - line
            heads, blocks = zip(*(_cut(block, lines) for block in blocks))
            yield number, heads
            line += lines
        line = last
    if line != ends[-1]:
        raise UserError(f"the text has {line} lines, but the mixture lists {ends[-1]}")


def _cut(block: Block, lines: int) -> tuple[Block, Block]:
    rest = block.data.split(b"\n", lines)[-1]
    head = block.data[: len(block.data) - len(rest)]
    return Block(head, block.first_line), Block(rest, block.first_line + lines)
