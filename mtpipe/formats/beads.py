"""Beads, `[8, 9]:[10]`, and hunalign's ladder."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtpipe.files import TextFile

_SIDE = r"\s*\[\s*+((?:\d{1,18}\s*,\s*)*\d{1,18})?\s*\]\s*"
_BEAD = re.compile(f"{_SIDE}:{_SIDE}(?::.*)?")  # Vecalign adds a cost


class Bead(NamedTuple):
    """Sentences that translate each other, counted from 0. One side may be empty."""

    source: Sequence[int]
    target: Sequence[int]
    confidence: float = 1.0


def read_beads(file: TextFile, sources: int, targets: int) -> Iterator[Bead]:
    """The beads of two documents that have so many sentences."""
    lines = list(file.lines())
    if (sources or targets) and not any(map(str.strip, lines)):
        raise file.error("holds no beads; write one on each line, as [8, 9]:[10]")
    for number, line in enumerate(lines, 1):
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


def ladder_lines(beads: Sequence[Bead], sources: int, targets: int) -> Iterator[str]:
    """A rung holds the numbers of lines before a bead. Lines in no bead get a rung of score 0."""
    i = j = 0
    for source, target, confidence in beads:
        start = min(source, default=i), min(target, default=j)
        if start != (i, j):
            yield f"{i}\t{j}\t0.000"
        yield f"{start[0]}\t{start[1]}\t{confidence:.3f}"
        i, j = max(source, default=i - 1) + 1, max(target, default=j - 1) + 1
    if (i, j) != (sources, targets):
        yield f"{i}\t{j}\t0.000"
    yield f"{sources}\t{targets}\t0.000"
