"""SubRip (SRT) and WebVTT cues.

Read here because pysubs2 takes WebVTT's cue names and comments for speech, and does not say
which lines a cue came from.
"""

import html
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

import regex

from mtpipe.documents.declared import read_saved, saved_lines
from mtpipe.documents.prose.inline import differ
from mtpipe.documents.prose.subtitle_sentences import SPEAKER, Turn, running_sentences
from mtpipe.documents.segments import Code, Document, Kind, Segment, merged, text_of, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Paragraph
from mtpipe.files import TextFile
from mtpipe.text.whitespace import join_wrapped, one_line

MAX_LINES = 10  # that a translated cue is set in
_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s|$)")
_BROKEN_TIMING = re.compile(r"\s*-?\d+:\d[^>]*(?:-->|->\s*-?\d+:\d)")
# SubRip has no escapes, so only the tags that players know are markup.
_SRT_MARKUP = re.compile(r"(?i)(</?(?:[ibus]|font(?:\s[^<>]*)?)>|\{\\[^{}]*\}|\{/?[ibus]\})")
_VTT_MARKUP = re.compile(r"(<rt>[^<]*|</?[A-Za-z\d][^<>]*>)")
_MAY_BE_MARKUP = re.compile("[<{&]")
_TAG_NAME = re.compile(r"[<{]/?([A-Za-z]+)")
_VOICE = re.compile(r"<v[ .]")
_OWN_LINE = regex.compile(rf"[-–—♪♫#\[]|>>|\([^()]*\)$|{SPEAKER}:(?!\d)")
_NAME = regex.compile(rf"({SPEAKER})(: +)(?=\S)")
_WHOLE_LINE = re.compile(r"[♪♫\]]$|^[-–— ]*\([^()]*\)$")
_LEAD = re.compile(r"[\s♪♫]+|[-–—](?!\d)|>>+|# |\.{3,}|…")
_TRAIL = " \t♪♫"
_GONE = "\0"  # a line that its cue's first line has taken in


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
        elif _BROKEN_TIMING.match(line) and index - 1 not in timings:
            raise file.error(
                "bad cue times; write them as 00:01:02,500 --> 00:01:04,000", index + 1
            )
    if not timings and any(map(str.strip, lines)) and not lines[0].startswith("WEBVTT"):
        raise file.error("holds no cue times; is it a subtitle file?")
    cues = []
    for (index, times), following in zip(timings.items(), [*list(timings)[1:], len(lines)]):
        span = _text_lines(lines, index + 1, following, webvtt)
        text = one_line(
            text_of(_segment(join_wrapped("\n".join(lines[span.start : span.stop])), webvtt))
        )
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


def _segment(text: str, webvtt: bool) -> Segment:
    if not _MAY_BE_MARKUP.search(text):
        return [text]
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
    cues = [cue for cue in _cues(file, lines, webvtt) if cue.text]
    turns = [list(_turns(cue, lines[cue.lines.start : cue.lines.stop], webvtt)) for cue in cues]
    sentences = list(running_sentences([turn for own in turns for turn in own]))
    escape = partial(_escaped, "&gt;" in saved.text) if webvtt else str

    def render(segments: list[Segment]) -> bytes:
        pairs = zip(sentences, segments)
        texts = iter([text for sentence, own in pairs for text in sentence.shared_out(own)])
        new = lines.copy()
        for cue, own in zip(cues, turns):
            translations = list(islice(texts, len(own)))
            if any(differ(text, turn.text) for text, turn in zip(translations, own)):
                new[cue.lines.start : cue.lines.stop] = [_GONE] * len(cue.lines)
                new[cue.lines.start] = written(_laid_out(own, translations, len(cue.lines)), escape)
        if new == lines:
            return data
        for n in range(lines.index("") if webvtt and "" in lines[: cues[0].lines.start] else 0):
            new[n] = f"Language: {languages[1]}" if new[n].startswith("Language:") else new[n]
        return saved.encode("".join(s + "\n" for s in new if s != _GONE))

    return Document([sentence.segment for sentence in sentences], render)


def _escaped(fully: bool, text: str) -> str:
    """WebVTT needs no escape for >, except in an arrow, so the file's habit decides."""
    text = html.escape(text, quote=False)
    return text if fully else re.sub("(?<!--)&gt;", ">", text)


def _turns(cue: Cue, lines: list[str], webvtt: bool) -> Iterator[Turn]:
    """A line break stays where another speaker starts, and round a line of a song or a sound."""
    texts = [lines[0]]
    plain = (text_of(_segment(line, webvtt)).strip() for line in lines)  # unread if there is one
    for line, (before, own) in zip(lines[1:], pairwise(plain)):
        if _OWN_LINE.match(own) or _WHOLE_LINE.search(before) or _VOICE.match(line):
            texts.append(line)
        else:
            texts[-1] += "\n" + line
    for n, text in enumerate(texts):
        lead, speech, trail = _framed(_segment(join_wrapped(text), webvtt))
        lead = ["\n" * bool(n), *lead]
        if speech and (name := _NAME.match(text_of(speech[:1]))):  # which is no part of a sentence
            yield Turn(lead, [name[1]], [name[2]], cue.start, cue.end, 0)
            lead, speech = [], merged([name.string[name.end() :], *speech[1:]])
        yield Turn(lead, speech, trail, cue.start, cue.end, len(text_of(speech)) / len(cue.text))


def _framed(segment: Segment) -> tuple[Segment, Segment, Segment]:
    """The speech, and before and after it the dashes, notes and tags that belong to the cue."""
    text = text_of(segment)
    if len(segment) == 1 and text[:1].isalnum() and text[-1] not in _TRAIL:  # as most cues are
        return [], segment, []
    before, after, rest = list[str | Code](), list[str | Code](), deque(merged(segment))
    while rest:
        first, last = rest[0], rest[-1]
        if isinstance(first, str) and (edge := _LEAD.match(first)):
            before.append(edge[0])
            rest.popleft()
            rest.extendleft(filter(None, [first[edge.end() :]]))
        elif isinstance(last, str) and (size := len(last.rstrip(_TRAIL))) < len(last):
            after.append(last[size:])
            rest.pop()
            rest.extend(filter(None, [last[:size]]))
        elif isinstance(first, Code) and not _is_paired(first, islice(rest, 1, len(rest) - 1)):
            before.append(rest.popleft())
        elif isinstance(last, Code) and not _is_paired(last, islice(rest, len(rest) - 1)):
            after.append(rest.pop())
        else:
            break
    return before, list(rest), after[::-1]


def _is_paired(tag: Code, others: Iterable[str | Code]) -> bool:
    return bool(tag.name) and any(isinstance(own, Code) and own.name == tag.name for own in others)


def _laid_out(turns: list[Turn], texts: list[Segment], lines: int) -> Segment:
    """With several turns, the longest gets any lines to spare."""
    longest = max(texts, key=lambda text: len(text_of(text))) if texts[1:] else texts[0]
    lines -= sum(turn.before[:1] == ["\n"] for turn in turns)
    segment: Segment = []
    for turn, text in zip(turns, texts):
        spare = lines - 1 if text is longest else 0
        segment += (*turn.before, *(_wrapped(text, 1 + spare) if spare else text), *turn.after)
    return segment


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
