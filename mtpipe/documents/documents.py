"""The paragraphs of a document: plain text, an HTML page or subtitles, told by its suffix."""

from collections.abc import Iterator
from typing import NamedTuple

from mtpipe.documents.plain_text import plain_paragraphs
from mtpipe.documents.subtitles import read_cues
from mtpipe.documents.suffixes import format_of
from mtpipe.files import TextFile


class Paragraph(NamedTuple):
    text: str  # never empty; on one line, with single spaces
    start: float | None = None  # seconds, for a subtitle
    end: float | None = None


def read_paragraphs(file: TextFile) -> list[Paragraph]:
    return list(paragraphs(file, format_of(file.path) or "text"))


def paragraphs(file: TextFile, format: str, layout: str = "auto") -> Iterator[Paragraph]:
    if format == "html":
        from mtpipe.documents.html_pages import page_texts

        return map(Paragraph, page_texts(file))
    if format in ("srt", "vtt"):
        cues = read_cues(file, webvtt=format == "vtt")
        return (Paragraph(cue.text, cue.start, cue.end) for cue in cues if cue.text)
    lines = file._replace(cr_ends_lines=True).lines()
    return map(Paragraph, plain_paragraphs(lines, layout))
