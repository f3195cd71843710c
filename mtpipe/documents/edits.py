"""Changes to stretches of a file's own text, so that all round them keeps its bytes."""

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

New = TypeVar("New", covariant=True)
Whole = TypeVar("Whole", str, list[str])  # a text, or its lines
Span = tuple[int, int]


class Edit(NamedTuple, Generic[New]):
    start: int
    end: int
    new: New


def edited(
    whole: Whole, edits: Iterable[Edit[New]], at: int = 0, end: int | None = None
) -> Iterator[Whole | New]:
    """By turns what is kept and what is new. Additions at one place keep their order."""
    for start, stop, new in sorted(edits, key=itemgetter(0, 1)):
        yield whole[at:start]
        yield new
        at = max(at, stop)
    yield whole[at:end]
