"""Sentence pairs for the word aligner: two line-parallel files, or `source ||| target` in one."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator

from mtpipe.errors import strings
from mtpipe.files import Block, TextFile, join_lines, output, parallel_blocks

_BLOCK_BYTES = 1 << 17  # small, so that threads finish a pass together
_BARS = re.compile(rb"\|\|\|(?<![^ \t]\|\|\|)(?![^ \t])")

BlockPairs = Iterable[tuple[Block, ...]]


def read_bitext(source: TextFile, target: TextFile | None) -> BlockPairs:
    if target is not None:
        return parallel_blocks(source, target, size=_BLOCK_BYTES)
    return (_split(source, block) for block in source.blocks(2 * _BLOCK_BYTES))


def _split(file: TextFile, block: Block) -> tuple[Block, ...]:
    pairs = []
    for number, line in enumerate(block.data.split(b"\n")[:-1], block.first_line):
        sides = _BARS.split(line) if line.strip() else [b"", b""]
        if len(sides) != 2:
            cause = "no ||| with a space on each side" if len(sides) < 2 else "more than one |||"
            raise file.error(f"{cause}; write 'source ||| target', or give two files", number)
        pairs.append(sides)
    return tuple(Block(b"\n".join(lines) + b"\n", block.first_line) for lines in zip(*pairs))


def copied_to(paths: tuple[str, str], pairs: BlockPairs) -> BlockPairs:
    with output(paths[0]) as sources, output(paths[1]) as targets:
        for source, target in pairs:
            sources.write(source.data)
            targets.write(target.data)
            yield source, target


def from_strings(pairs: Iterable[tuple[str, str]], size: int = 1000) -> Iterator[tuple[Block, ...]]:
    """Blocks of pairs that are already in memory. Line ends within a sentence become spaces."""
    remaining, line = itertools.starmap(_checked, enumerate(pairs)), 1
    while part := list(itertools.islice(remaining, size)):
        sides = ([re.sub("[\r\n]", " ", text) for text in side] for side in zip(*part))
        yield tuple(Block(join_lines(side), line) for side in sides)
        line += len(part)


def _checked(index: int, pair: tuple[str, str]) -> list[str]:
    if isinstance(pair, str) or not isinstance(pair, Collection) or len(pair) != 2:
        raise TypeError(f"pairs[{index}] is not a source and a target")
    return strings(pair, f"pairs[{index}]")
