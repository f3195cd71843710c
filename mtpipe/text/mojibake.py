"""Repairing UTF-8 that was once read as another encoding, such as `PÅ™Ã­liÅ¡` for `Příliš`."""

import re
from collections.abc import Iterable, Iterator

import ftfy

from mtpipe.files import Block
from mtpipe.progress import log

# Each wrongly read character became several, and none of them is ASCII. ftfy is slow, so lines
# without such a run are spared. A no-break space, as in `Ã `, has often become a plain one.
_SUSPECT = re.compile(rb"[\x80-\xbf](?:[\xc2-\xef]|(?<=\xc3[\x82\x83]) )")


def repair_blocks(blocks: Iterable[tuple[Block, ...]]) -> Iterator[tuple[Block, ...]]:
    """Line for line, for parallel blocks."""
    repaired = 0
    for parallel in blocks:
        given = [block.data.split(b"\n") for block in parallel]
        mended = [list(map(repair, lines)) for lines in given]
        repaired += sum(sum(map(bytes.__ne__, *sides)) for sides in zip(given, mended))
        yield tuple(Block(b"\n".join(lines), parallel[0].first_line) for lines in mended)
    if repaired:
        log.info("repaired the encoding of %d lines", repaired)


def repair(line: bytes) -> bytes:
    if line.isascii() or not _SUSPECT.search(line):
        return line
    mended = ftfy.fix_encoding(line.decode(), fix_c1_controls=False).encode()
    return line if b"\0" in mended else mended  # ftfy also reads Java's form of NUL
