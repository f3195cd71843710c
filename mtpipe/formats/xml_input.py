"""Moses's markup for decoder input: given translations, walls, zones and placeholders.

It is not XML proper: entities are tokens like any other and stay as they are.
"""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from mtpipe.errors import UserError

MAX_SPAN, MAX_ZONES = 63, 1000
MAX_MARKS = 10_000  # on a line: tags, which bounds their nesting; walls; given translations
_MAX_ATTRIBUTES = 100  # or a line of tags that never end would take quadratic time
_VALUE = rb'(?:\\"(?=[^"<>]*")|[^"])*+'  # as in Moses, \" ends it only if no other quote can
_ATTRIBUTES = rb'(?:[^<>"]*+"%s"){0,%d}+[^<>"]*+' % (_VALUE, _MAX_ATTRIBUTES)
_TAG = re.compile(rb'<(/?)([A-Za-z][^\s<>/"]*+)(%s)>' % _ATTRIBUTES)
_ATTRIBUTE = re.compile(rb'(?<![\w-])([\w-]++)="(%s)"' % _VALUE)
_WORD = re.compile(rb"[^ \t]+")
_REFUSED = (b"update", b"weight-overwrite", b"coord")


class Given(NamedTuple):
    start: int
    end: int
    source: list[bytes]
    words: list[bytes]
    probability: float


@dataclass
class Markup:
    words: list[bytes] = field(default_factory=list)
    translations: list[Given] = field(default_factory=list)
    walls: list[int] = field(default_factory=list)  # each stands before that word
    zones: list[tuple[int, int]] = field(default_factory=list)
    entities: dict[int, bytes] = field(default_factory=dict)  # by their placeholder's position
    mode: str = "exclusive"  # how the translations meet those of the tables, as in -xml-input


def split(text: bytes) -> list[bytes]:
    return _WORD.findall(text)


def parse(line: bytes) -> Markup:
    markup, position, elements = Markup(), 0, []
    opened: list[tuple[bytes, bytes, int]] = []
    for count, tag in enumerate(_TAG.finditer(line), 1):
        _limit(count, MAX_MARKS, "tags")
        markup.words += split(line[position : tag.start()])
        position = tag.end()
        closing, name, attributes = tag.groups()
        if not closing:
            opened.append((name, attributes, len(markup.words)))
        if closing or attributes.endswith(b"/"):
            if not opened or opened[-1][0] != name:
                raise UserError(f"</{name.decode()}> closes no open tag; balance the tags")
            elements.append((*opened.pop(), len(markup.words)))
    if opened:
        raise UserError(f"<{opened[-1][0].decode()}> is never closed; balance the tags")
    markup.words += split(line[position:])
    for name, attributes, start, end in elements:
        _add(markup, name, dict(_ATTRIBUTE.findall(attributes)), start, end)
    return markup


def _limit(count: int, most: int, things: str) -> None:
    if count > most:
        raise UserError(f"a line has over {most:,} {things}; put one sentence on each line")


def _add(markup: Markup, name: bytes, attributes: dict[bytes, bytes], start: int, end: int) -> None:
    if b"span" in attributes:
        start, end = _span(attributes[b"span"], len(markup.words))
    if name in _REFUSED:
        raise UserError(f"<{name.decode()}> is not supported; remove it")
    if name == b"wall":
        markup.walls += range(start, end + 1)
        return _limit(len(markup.walls), MAX_MARKS, "walls")
    texts = [
        text
        for key in (b"translation", b"english")
        if attributes.get(key)
        for text in attributes[key].split(b"||")
    ]
    if start == end and (texts or name == b"zone"):
        raise UserError(f"<{name.decode()}> holds no words; put it around some")
    if name == b"zone":
        markup.zones.append((start, end))
        _limit(len(markup.zones), MAX_ZONES, "zones")
    elif name == b"ne":
        if end != start + 1:
            raise UserError("<ne> must hold exactly one word, the placeholder")
        markup.entities[start] = attributes.get(b"entity", b"")
    elif texts:
        if end - start > MAX_SPAN:
            raise UserError(f"a given translation spans over {MAX_SPAN} words; mark shorter spans")
        _limit(len(markup.translations) + len(texts), MAX_MARKS, "given translations")
        source = markup.words[start:end]
        for text, probability in zip(texts, _probabilities(attributes.get(b"prob"), len(texts))):
            markup.translations.append(Given(start, end, source, split(text), probability))


def _span(text: bytes, size: int) -> tuple[int, int]:
    match = re.fullmatch(rb"(\d{1,9})(?:-(\d{1,9}))?", text)
    if not match or not int(match[1]) <= int(match[2] or match[1]) < size:
        raise UserError(f'span="{text.decode()}" is not i or i-j within the sentence')
    return int(match[1]), int(match[2] or match[1]) + 1


def _probabilities(text: bytes | None, count: int) -> list[float]:
    try:
        numbers = [float(number) for number in text.split(b"||")] if text else [1.0] * count
    except ValueError:
        numbers = [math.nan]
    if len(numbers) != count or not all(0 <= number < math.inf for number in numbers):
        raise UserError('prob= needs a probability for each translation, as in "0.7||0.3"')
    return numbers
