"""Precision and recall against gold beads, as Sennrich and Volk (2011) and Vecalign count them.

A bead is strictly right if the other alignment has the same one, and laxly right if one there
overlaps it on both sides. Sentences without a partner count in precision but not in recall.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mtpipe.formats.beads import Bead

_Sides = set[tuple[tuple[int, ...], tuple[int, ...]]]


class Score(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def score(documents: Iterable[tuple[Iterable[Bead], Iterable[Bead]]]) -> dict[str, Score]:
    """Strict and lax scores, pooled over (found, gold) alignments."""
    precise: list[tuple[bool, bool]] = []
    recalled: list[tuple[bool, bool]] = []
    for alignments in documents:
        found, gold = ({(tuple(s), tuple(t)) for s, t, _ in a if s or t} for a in alignments)
        precise += _judge(found, gold)
        recalled += _judge({bead for bead in gold if all(bead)}, found)
    return {
        name: Score(
            *(sum(m[k] for m in marks) / (len(marks) or 1) for marks in (precise, recalled))
        )
        for k, name in enumerate(("strict", "lax"))
    }


def _judge(beads: _Sides, others: _Sides) -> Iterable[tuple[bool, bool]]:
    partners: dict[int, set[int]] = defaultdict(set)
    for source, target in others:
        for i in source:
            partners[i].update(target)
    for source, target in beads:
        same = (source, target) in others
        yield same, same or any(partners[i].intersection(target) for i in source)


def score_lines(scores: dict[str, Score]) -> Iterable[str]:
    for name, s in scores.items():
        yield f"{name}\tprecision {s.precision:.3f}\trecall {s.recall:.3f}\tF1 {s.f1:.3f}"
