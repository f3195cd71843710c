"""SubRip (SRT) and WebVTT cues.

Read here because pysubs2 takes WebVTT's cue names and comments for speech, and does not say
which lines a cue came from.
"""

import html
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mtpipe.documents.declared import read_saved, saved_lines
from mtpipe.documents.segments import Code, Document, Kind, Segment, text_of, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Paragraph
from mtpipe.files import TextFile
from mtpipe.text.whitespace import join_wrapped, one_line

MAX_LINES = 10  # that a translated cue is set in
_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s|$)")
_BROKEN_TIMING = re.compile(r"\s*-?\d+:\d.*->")
# SubRip has no escapes, so only the tags that players know are markup.
_SRT_MARKUP = re.compile(r"(</?(?:[ibus]|font(?:\s[^<>]*)?)>|\{\\[^{}]*\})", re.IGNORECASE)
_VTT_MARKUP = re.compile(r"(<rt>[^<]*|</?[A-Za-z\d][^<>]*>)")
_NEXT_SPEAKER = re.compile(r"\n(?=(?:<[^<>]*>|[ \t])*[-–—]|<v[ .])")
_CLOSE_DASH = re.compile(r"(?m)^([-–—])(?=[^\W\d]|[¿¡])")
_TAG_NAME = re.compile(r"</?([A-Za-z]+)")


class Cue(NamedTuple):
    start: float  # seconds
    end: float
    text: str  # on one line, without markup
    lines: range  # where the text stands in the file, counted from 0


def read_paragraphs(file: TextFile, settings: ImportSettings) -> Iterator[Paragraph]:
    cues = _cues(file, list(saved_lines(file)), webvtt=settings.format == "vtt")
    return (Paragraph(cue.text, cue.start, cue.end) for cue in cues if cue.text)


def _cues(file: TextFile, lines: list[str], webvtt: bool) -> list[Cue]:
    timings = {}
    for index, line in enumerate(lines):
        if timing := _TIMING.match(line):
            timings[index] = timing.groups("0")
        elif _BROKEN_TIMING.match(line):
            raise file.error(
                "bad cue times; write them as 00:01:02,500 --> 00:01:04,000", index + 1
            )
    if not timings and any(map(str.strip, lines)) and not lines[0].startswith("WEBVTT"):
        raise file.error("holds no cue times; is it a subtitle file?")
    cues = []
    for (index, times), following in zip(timings.items(), [*list(timings)[1:], len(lines)]):
        span = _text_lines(lines, index + 1, following, webvtt)
        text = one_line(text_of(_segment(lines[span.start : span.stop], webvtt)))
        cues.append(Cue(_seconds(*times[:4]), _seconds(*times[4:]), text, span))
    return cues


def _text_lines(lines: list[str], start: int, stop: int, webvtt: bool) -> range:
    """Those of the lines between two timings that are speech."""
    if webvtt:  # comments and the next cue's name follow an empty line
        stop = next((index for index in range(start, stop) if not lines[index]), stop)
    elif start < stop < len(lines) and lines[stop - 1].strip().isdigit():
        stop -= 1  # the next cue's number
    while stop > start and not lines[stop - 1].strip():
        stop -= 1
    return range(start, stop)


def _segment(lines: list[str], webvtt: bool) -> Segment:
    """A line break stays only where another speaker starts."""
    text = "\n".join(map(join_wrapped, _NEXT_SPEAKER.split("\n".join(lines))))
    pieces = (_VTT_MARKUP if webvtt else _SRT_MARKUP).split(text)
    unescape = html.unescape if webvtt else str
    return [_code(piece) if n % 2 else unescape(piece) for n, piece in enumerate(pieces)]


def _code(markup: str) -> Code:
    if not (tag := _TAG_NAME.match(markup)):  # a time or a position
        return Code(Kind.BREAK, markup)
    return Code(Kind.CLOSE if markup[1] == "/" else Kind.OPEN, markup, tag[1].lower())


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    webvtt = settings.format == "vtt"
    saved = read_saved(file, data).in_unicode()
    lines = saved.lines()
    spans = [cue.lines for cue in _cues(file, lines, webvtt) if cue.text]
    escape = partial(html.escape, quote=False) if webvtt else str

    def render(segments: list[Segment]) -> bytes:
        new = lines.copy()
        for span, segment in zip(reversed(spans), reversed(segments)):
            new[span.start : span.stop] = [written(list(_wrapped(segment, len(span))), escape)]
        return saved.encode("".join(line + "\n" for line in new))

    segments = (_segment(lines[span.start : span.stop], webvtt) for span in spans)
    return Document([list(_dashes_apart(segment)) for segment in segments], render)


def _dashes_apart(segment: Segment) -> Iterator[str | Code]:
    """A speaker's dash often touches the first word, which the model would then not know."""
    for piece in segment:
        parts = _CLOSE_DASH.split(piece) if isinstance(piece, str) else [piece]
        yield from (Code(Kind.BREAK, part) if n % 2 else part for n, part in enumerate(parts))


def _wrapped(segment: Segment, lines: int) -> Iterator[str | Code]:
    """In even lines, as many as the source had."""
    characters = list(text := text_of(segment))
    spaces = [space.start() for space in re.finditer(r"(?<=\S) (?=\w)", text)]
    lines = min(lines, MAX_LINES)
    for line in range(1, lines) if spaces and "\n" not in text else ():
        characters[min(spaces, key=lambda at: abs(at - line * len(text) / lines))] = "\n"
    at = 0
    for piece in segment:
        if isinstance(piece, str):
            piece, at = "".join(characters[at : at + len(piece)]), at + len(piece)
        yield piece
