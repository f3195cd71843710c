"""Putting translations into a file's own text, so that all round them keeps its bytes."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mtpipe.documents.declared import Saved
from mtpipe.documents.edits import Edit, edited
from mtpipe.documents.prose.inline import differ
from mtpipe.documents.segments import Document, Segment, has_words, merged

Source = Callable[[int, int], str]  # a stretch of the file, with the translations inside it


class Stretch(NamedTuple):
    """One may lie within another's markup, as an image's description does in a paragraph."""

    start: int
    end: int
    segment: Segment
    write: Callable[[Segment, Source], str]


def spliced(
    saved: Saved, data: bytes, stretches: Sequence[Stretch], labels: Sequence[Edit[str]] = ()
) -> Document:
    """Text that comes back as it was keeps its spelling, with its line breaks and escapes.

    The `labels`, such as the name of the language, change only together with some text.
    """
    stretches = sorted(
        (own for own in stretches if has_words(own.segment)), key=lambda own: own.start
    )

    def render(segments: list[Segment]) -> bytes:
        pairs = zip(stretches, map(merged, segments))
        edits: list[Stretch | Edit[str]] = [
            own._replace(segment=new) for own, new in pairs if differ(new, own.segment)
        ]
        return saved.encode(_edited(saved.text, [*edits, *labels])) if edits else data

    return Document([own.segment for own in stretches], render)


def _edited(text: str, edits: list[Stretch | Edit[str]]) -> str:
    edits.sort(key=lambda edit: (edit.start, edit.start != edit.end, -edit.end))
    starts = [edit.start for edit in edits]

    def outermost(at: int, end: int) -> Iterator[Edit[str]]:
        for n in range(bisect_left(starts, at), bisect_left(starts, end)):
            if at <= (own := edits[n]).start and own.end <= end:
                new = own.write(own.segment, source) if isinstance(own, Stretch) else own.new
                yield Edit(own.start, at := own.end, new)

    def source(at: int, end: int) -> str:
        return "".join(edited(text, outermost(at, end), at, end))

    return source(0, len(text))
