"""Guarding against a network's own faults: loops, inventions, and text that is dropped or cut off.

A faulty translation gives way to the next in the beam. If all are faulty, the halves of the source
are translated apart. What still runs away is copied, which at least loses and invents nothing.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from mtpipe.text.subwords import starts_word

H = TypeVar("H")  # a hypothesis

SENTENCE_ENDS, CLAUSE_ENDS = tuple(".!?。！？।؟"), tuple(",;:、，；،")
COPIED = -10.0  # the log probability that a copied piece is given
_HALVINGS = 2
_LONGEST_LOOP = 16  # pieces that repeat
_LEAST_SOURCE, _LEAST_SHARE = 12, 0.3  # of the expected length, for a source of so many pieces


class Guard(NamedTuple, Generic[H]):
    search: Callable[[list[list[str]]], list[list[H]]]  # each source's hypotheses, best first
    written: Callable[[H], Sequence[Hashable]]  # its pieces
    copy: Callable[[list[str]], H]
    limit: Callable[[int], int]  # for a source's length, that at which a translation is cut off
    ratio: float  # target pieces for each source piece

    def translate(
        self, sources: list[list[str]], halvings: int = _HALVINGS
    ) -> list[list[tuple[slice, list[H]]]]:
        """For each source, the parts in which it was translated, each with its hypotheses."""
        return self.mend(sources, self.search(sources), halvings)

    def mend(
        self, sources: list[list[str]], searched: list[list[H]], halvings: int = _HALVINGS
    ) -> list[list[tuple[slice, list[H]]]]:
        """The same, after a first search of the caller's own."""
        results, halves = [], []
        for row, (source, found) in enumerate(zip(sources, searched)):
            finite = [one for one in found if not self._runs_away(source, self.written(one))]
            sound = [one for one in finite if not self._is_short(source, self.written(one))]
            whole = slice(0, len(source))
            middle = None if sound or not halvings else _middle(source)
            results.append([] if middle else [(whole, sound or finite or [self.copy(source)])])
            halves += [(row, slice(0, middle)), (row, slice(middle, whole.stop))] if middle else []
        again = [sources[row][half] for row, half in halves]
        for (row, half), parts in zip(halves, self.translate(again, halvings - 1) if again else ()):
            results[row] += [(within(half, span), found) for span, found in parts]
        return results

    def _runs_away(self, source: list[str], target: Sequence[Hashable]) -> bool:
        return len(target) >= self.limit(len(source)) or (_loops(target) and not _loops(source, 2))

    def _is_short(self, source: list[str], target: Sequence[Hashable]) -> bool:
        expected = self.ratio * len(source) if len(source) >= _LEAST_SOURCE else 0
        return len(target) <= _LEAST_SHARE * expected


def within(outer: slice, inner: slice) -> slice:
    return slice(outer.start + inner.start, outer.start + inner.stop)


def _loops(pieces: Sequence[Hashable], times: int = 3) -> bool:
    """Whether a stretch comes so many times on end. One piece needs more: 1000 has 0 0 0."""
    if len(pieces) - len(set(pieces)) < times - 1:
        return False
    for period in range(1, min(_LONGEST_LOOP, len(pieces) // times) + 1):
        same = bytes(a == b for a, b in zip(pieces, pieces[period:]))
        if b"\1" * (times - 1) * max(period, 2 if times > 2 else 1) in same:
            return True
    return False


def _middle(pieces: list[str]) -> int | None:
    if len(pieces) < 4:
        return None
    margin = max(len(pieces) // 5, 1)
    place = _best_pause(pieces, range(margin, len(pieces) - margin + 1), len(pieces) / 2)
    return place if starts_word(pieces[place]) or len(pieces) >= _LEAST_SOURCE else None


def segments(pieces: list[str], longest: int) -> list[slice]:
    """A network drops most of a line that is longer than any it has learnt from, so split that."""
    spans, start = [], 0
    while len(pieces) - start > longest:
        places = range(start + longest // 5 + 1, start + longest + 1)
        end = _best_pause(pieces, places, (start + len(pieces)) / 2)
        spans.append(slice(start, end))
        start = end
    return [*spans, slice(start, len(pieces))] if pieces else []


def _best_pause(pieces: list[str], places: range, middle: float) -> int:
    def merit(place: int) -> tuple[float, ...]:
        before = pieces[place - 1]
        stops = before.endswith(SENTENCE_ENDS), before.endswith(CLAUSE_ENDS)
        return starts_word(pieces[place]), *stops, -abs(place - middle)

    return max(places, key=merit)
