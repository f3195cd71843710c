"""An alignment in each of the forms that users ask for."""

from collections.abc import Iterator
from typing import NamedTuple

from mtpipe.formats.beads import Bead, bead_lines, ladder_lines
from mtpipe.sentalign.sentences import Document


class Alignment(NamedTuple):
    documents: tuple[Document, Document]
    numbers: tuple[list[int], list[int]]  # of each sentence in its file, and of the end
    beads: list[Bead]

    def numbered(self) -> list[Bead]:
        source, target = self.numbers
        return [Bead([source[i] for i in s], [target[j] for j in t], c) for s, t, c in self.beads]

    def translations(self, least: float) -> Iterator[tuple[str, str, float]]:
        """The text and confidence of each bead that has two sides and is sure enough."""
        source, target = (document.sentences for document in self.documents)
        for s, t, confidence in self.beads:
            if s and t and round(confidence, 3) >= least:
                yield " ".join(source[i] for i in s), " ".join(target[j] for j in t), confidence


def formatted(alignments: list[Alignment], format: str, least: float) -> Iterator[str]:
    """Lines. Beads and ladders have an empty one between documents."""
    for n, alignment in enumerate(alignments):
        if format == "text":
            yield from ("{}\t{}\t{:.3f}".format(*row) for row in alignment.translations(least))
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
