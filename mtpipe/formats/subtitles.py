"""SubRip (SRT) and WebVTT cues.

Read here because pysubs2 takes WebVTT's cue names and comments for speech, and does not say
which lines a cue came from.
"""

import html
import re
from typing import NamedTuple

from mtpipe.files import TextFile
from mtpipe.formats.plain_text import saved_lines, unwrap

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s|$)")
_BROKEN_TIMING = re.compile(r"\s*-?\d+:\d.*->")
# SubRip has no escapes, so only the tags that players know are markup.
_SRT_MARKUP = re.compile(r"</?(?:[ibus]|font(?:\s[^<>]*)?)>|\{\\[^{}]*\}", re.IGNORECASE)
_VTT_MARKUP = re.compile(r"<rt>[^<]*|</?[A-Za-z\d][^<>]*>")


class Cue(NamedTuple):
    start: float  # seconds
    end: float
    text: str  # on one line, without markup
    lines: range  # where the text stands in the file, counted from 0


def read_cues(file: TextFile, webvtt: bool) -> list[Cue]:
    lines = list(saved_lines(file))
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
        text = _plain("\n".join(lines[span.start : span.stop]), webvtt)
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


def _plain(text: str, webvtt: bool) -> str:
    text = html.unescape(_VTT_MARKUP.sub("", text)) if webvtt else _SRT_MARKUP.sub("", text)
    return unwrap(text.split("\n"))


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")
