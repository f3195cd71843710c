"""Beads, `[8, 9]:[10]`, and hunalign's ladder."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtpipe.files import TextFile

_SIDE = r"\s*\[\s*((?:\d{1,18}\s*,\s*)*\d{1,18})?\s*\]\s*"
_BEAD = re.compile(f"{_SIDE}:{_SIDE}(?::.*)?")  # Vecalign adds a cost


class Bead(NamedTuple):
    """Sentences that translate each other, counted from 0. One side may be empty."""

    source: Sequence[int]
    target: Sequence[int]
    confidence: float = 1.0


def read_beads(file: TextFile, sources: int, targets: int) -> Iterator[Bead]:
    """The beads of two documents that have so many sentences."""
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        if not (match := _BEAD.fullmatch(line)):
            raise file.error("not a bead; write one on each line, as [8, 9]:[10]", number)
        source, target = ([int(n) for n in re.findall(r"\d+", side)] for side in match.groups(""))
        if max(source, default=-1) >= sources or max(target, default=-1) >= targets:
            sizes = f"the documents have {sources} and {targets} sentences"
            raise file.error(f"out of range, as {sizes}; count from 0, source first", number)
        yield Bead(source, target)


def bead_lines(beads: Sequence[Bead]) -> Iterator[str]:
    return (f"{list(bead.source)}:{list(bead.target)}" for bead in beads)


def ladder_lines(beads: Sequence[Bead]) -> Iterator[str]:
    """A rung holds the numbers of lines before a bead; the last one closes the documents."""
    source = target = 0
    for bead in beads:
        source, target = min(bead.source, default=source), min(bead.target, default=target)
        yield f"{source}\t{target}\t{bead.confidence:.3f}"
        source = max(bead.source, default=source - 1) + 1
        target = max(bead.target, default=target - 1) + 1
    yield f"{source}\t{target}\t0.000"
