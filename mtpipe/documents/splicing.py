"""Putting translations into a file's own text, so that all round them keeps its bytes."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mtpipe.documents.declared import Saved
from mtpipe.documents.inline import differ, has_words, merged
from mtpipe.documents.segments import Document, Segment

Source = Callable[[int, int], str]  # a stretch of the file, with the translations inside it


class Place(NamedTuple):
    """One may lie within another's markup, as an image's description does in a paragraph."""

    start: int
    end: int
    segment: Segment
    write: Callable[[Segment, Source], str]


class Label(NamedTuple):
    """A change that goes with a translation, such as the name of the language."""

    start: int
    end: int
    text: str


def spliced(
    saved: Saved, data: bytes, places: Sequence[Place], labels: Sequence[Label] = ()
) -> Document:
    """Text that comes back as it was keeps its spelling, with its line breaks and escapes."""
    places = sorted((own for own in places if has_words(own.segment)), key=lambda own: own.start)

    def render(segments: list[Segment]) -> bytes:
        pairs = zip(places, map(merged, segments))
        edits: list[Place | Label] = [
            place._replace(segment=new) for place, new in pairs if differ(new, place.segment)
        ]
        return saved.encode(_edited(saved.text, [*edits, *labels])) if edits else data

    return Document([place.segment for place in places], render)


def _edited(text: str, edits: list[Place | Label]) -> str:
    edits.sort(key=lambda edit: (edit.start, edit.start != edit.end, -edit.end))
    starts = [edit.start for edit in edits]

    def source(at: int, end: int) -> str:
        pieces: list[str] = []
        for n in range(bisect_left(starts, at), bisect_left(starts, end)):
            if at <= (edit := edits[n]).start and edit.end <= end:
                new = edit.text if isinstance(edit, Label) else edit.write(edit.segment, source)
                pieces += text[at : edit.start], new
                at = edit.end
        return "".join(pieces) + text[at:end]

    return source(0, len(text))
