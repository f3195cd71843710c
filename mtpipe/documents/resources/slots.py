"""A document made of a file's own text, with translations spliced in."""

from collections.abc import Sequence
from typing import NamedTuple

from mtpipe.documents.declared import Saved
from mtpipe.documents.edits import Edit, edited
from mtpipe.documents.resources.icu import for_target
from mtpipe.documents.resources.messages import made_safe
from mtpipe.documents.resources.records import Writer
from mtpipe.documents.segments import Document, Segment, has_words, merged
from mtpipe.documents.units import Usage
from mtpipe.files import TextFile
from mtpipe.progress import log


class Slot(NamedTuple):
    """A place for a translation."""

    segment: Segment
    write: Writer
    usage: Usage
    spelling: str | None = None  # of the segment in the file, kept if its translation is the same


Filling = Edit[Sequence[str | Slot]]


def spliced(
    file: TextFile, saved: Saved, edits: Sequence[Filling], languages: tuple[str, str]
) -> Document:
    pieces: list[str | Slot] = []
    for own in edited(saved.text, edits):
        if isinstance(own, str):
            pieces.append(own)
        else:
            pieces += [p if isinstance(p, str) else _ready(p, languages) for p in own]
    slots = [piece for piece in pieces if isinstance(piece, Slot)]

    def render(segments: list[Segment]) -> bytes:
        texts = iter([_filled(file, *pair) for pair in zip(slots, segments, strict=True)])
        return saved.encode("".join([p if isinstance(p, str) else next(texts) for p in pieces]))

    return Document([slot.segment for slot in slots], render, [slot.usage for slot in slots])


def _ready(slot: Slot, languages: tuple[str, str]) -> Slot | str:
    if not has_words(slot.segment):
        return _unchanged(slot)
    if len(slot.segment) == 1 and isinstance(slot.segment[0], str):
        message, usage = for_target(slot.segment, slot.usage, languages)
        if message != slot.segment:
            return Slot(message, slot.write, usage)
    return slot


def _filled(file: TextFile, slot: Slot, translation: Segment) -> str:
    if (translation := merged(translation)) == slot.segment:
        return _unchanged(slot)
    if (safe := made_safe(slot.segment, translation)) is None:
        log.warning("%s: left %r as it was, as its placeholders changed", file, slot.usage.context)
        return _unchanged(slot)
    return slot.write(safe)


def _unchanged(slot: Slot) -> str:
    return slot.write(slot.segment) if slot.spelling is None else slot.spelling
