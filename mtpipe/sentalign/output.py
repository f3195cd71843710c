"""An alignment in each of the forms that users ask for."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mtpipe.formats.beads import Bead, bead_lines, ladder_lines
from mtpipe.sentalign.sentences import Document


class SentencePair(NamedTuple):
    source: str  # one sentence, or several joined
    target: str
    score: float  # the probability that the pair is right
    source_lines: Sequence[int]  # counted from 0
    target_lines: Sequence[int]


class Alignment(NamedTuple):
    documents: tuple[Document, Document]
    numbers: tuple[list[int], list[int]]  # of each sentence in its file, and of the end
    beads: list[Bead]

    def numbered(self) -> list[Bead]:
        source, target = self.numbers
        return [Bead([source[i] for i in s], [target[j] for j in t], c) for s, t, c in self.beads]

    def pairs(self, least: float) -> Iterator[SentencePair]:
        """The beads that have two sides and are sure enough."""
        return (pair for run in self.runs(least) for pair in run)

    def runs(self, least: float) -> Iterator[list[SentencePair]]:
        """Those pairs, in runs from which nothing is left out."""

        def is_sure(beads: tuple[Bead, Bead]) -> bool:
            source, target, confidence = beads[0]
            return bool(source and target) and round(confidence, 3) >= least

        def pair(bead: Bead, numbered: Bead) -> SentencePair:
            source, target = map(Document.joined, self.documents, bead[:2])
            return SentencePair(source, target, bead.confidence, *numbered[:2])

        runs = groupby(zip(self.beads, self.numbered()), is_sure)
        return ([pair(*beads) for beads in run] for sure, run in runs if sure)


def formatted(alignments: list[Alignment], format: str, least: float) -> Iterator[str]:
    """Lines. Beads and ladders have an empty one between documents."""
    for n, alignment in enumerate(alignments):
        if format == "text":
            yield from ("{}\t{}\t{:.3f}".format(*row) for row in alignment.pairs(least))
            continue
        if n:
            yield ""
        if format == "beads":
            yield from bead_lines(alignment.numbered())
        else:
            yield from ladder_lines(alignment.numbered(), *(side[-1] for side in alignment.numbers))


def summary(alignments: list[Alignment], least: float) -> str:
    beads = [bead for alignment in alignments for bead in alignment.beads]
    pairs = [bead.confidence for bead in beads if bead.source and bead.target]
    doubtful = sum(round(confidence, 3) < least for confidence in pairs)
    line = f"{len(pairs) - doubtful} sentence pairs"
    line += f" from {len(alignments)} pairs of documents" * (len(alignments) != 1)
    line += f"; {doubtful} more scored under {least:g}" * (least > 0)
    sources, targets = sum(not b.target for b in beads), sum(not b.source for b in beads)
    return f"{line}; {sources} source and {targets} target sentences have no partner"
