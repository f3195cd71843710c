"""Input lines as the search sees them: without their markup, and within its limits."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mtpipe.decoder.guide import Guide
from mtpipe.decoder.settings import Settings
from mtpipe.errors import BadLine, UserError
from mtpipe.formats import xml_input
from mtpipe.formats.lattices import Lattice
from mtpipe.formats.xml_input import Markup

MAX_WORDS = 100_000
_PUNCTUATION = frozenset([b",", b".", b"!", b"?", b":", b";", b'"'])
_PLAIN = Markup()


class Source(NamedTuple):
    lines: bytes
    markup: list[Markup]
    guide: Guide | None = None  # only for a single line
    lattices: Sequence[Lattice] = ()  # in place of the lines
    references: Sequence[Sequence[bytes]] = ()  # for each lattice, if its translation is forced


def read_source(
    lines: bytes,
    settings: Settings,
    given: Mapping[int, Markup] = {},
    word: Callable[[bytes], bytes] = bytes,
) -> Source:
    """The lines with these numbers, from 0, have their markup given as data and are not parsed.

    `word` takes a token's other factors off.
    """
    tagged = settings.xml_input != "pass-through"
    if not (tagged or settings.monotone_at_punctuation or len(lines) > MAX_WORDS):
        return Source(lines, [given.get(index, _PLAIN) for index in range(lines.count(b"\n"))])
    sentences = []
    for index, line in enumerate(lines.split(b"\n")[:-1]):
        try:
            sentences.append(_applied(given.get(index) or _read(line, settings), settings, word))
        except UserError as error:
            raise BadLine(str(error), index) from None
    return Source(b"".join(b" ".join(markup.words) + b"\n" for markup in sentences), sentences)


def _read(line: bytes, settings: Settings) -> Markup:
    if settings.xml_input == "pass-through":
        return Markup(xml_input.split(line))
    markup = xml_input.parse(line)
    markup.mode = settings.xml_input
    if markup.mode == "ignore":
        markup.translations = []
    return markup


def _applied(markup: Markup, settings: Settings, word: Callable[[bytes], bytes]) -> Markup:
    size = len(markup.words)
    if size > MAX_WORDS:
        raise UserError(f"a line has over {MAX_WORDS:,} words; put one sentence on each line")
    if markup.entities and not settings.placeholder_factor:
        raise UserError("<ne> marks a placeholder; add -placeholder-factor 1")
    if settings.monotone_at_punctuation:
        for position, token in enumerate(markup.words):
            if word(token) in _PUNCTUATION:
                # As in Moses, no wall follows the first word.
                markup.walls += [wall for wall in (position, position + 1) if 1 < wall < size]
    return markup
