"""Plain text, which may be hard-wrapped or have a paragraph or sentence a line."""

import itertools
import re
import string
import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import regex

from mtpipe.documents.declared import read_saved
from mtpipe.documents.segments import Document, Segment, text_of
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Paragraph
from mtpipe.files import TextFile
from mtpipe.text.whitespace import join_wrapped, one_line

MARGINS = range(30, 133)  # the columns at which people wrap
SAMPLE_LINES = 200
_FULL = 0.7  # a line that reaches this share of the margin may have been broken to fit
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…][\s\"'’”“»«)\]」』]{0,6}$")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}\)) ")
_HYPHENS = "-", "\u2010", "\xad"
_BROKEN_WORD = re.compile(r"(?<![\w-])([\w-]*\w)([-\u2010\xad])[ \t]*+\n[ \t]*+(\w[\w-]*)")
# After these, a hyphen stands for a part that two words share, as in "pre- and post-war".
_CONJUNCTIONS = frozenset("and or und oder bzw sowie en of och og eller ja tai és vagy".split())
_INDENT = re.compile(r"[ \t]*")


def read_paragraphs(file: TextFile, settings: ImportSettings) -> Iterator[Paragraph]:
    groups = _paragraph_lines(file._replace(cr_ends_lines=True).lines(), settings.paragraphs)
    texts = (_unwrapped(group, _compounds(group)) if group[1:] else group[0] for group in groups)
    return map(Paragraph, filter(None, map(one_line, texts)))


def _unwrapped(lines: list[str], compounds: set[str]) -> str:
    """One line, with the words mended that were broken at a hyphen.

    The hyphen stays if it looks like a compound's own, or the word is among the `compounds`.
    """

    def mend(broken: re.Match[str]) -> str:
        head, hyphen, tail = broken.groups()
        if hyphen == "\xad":
            return head + tail
        if tail in _CONJUNCTIONS:
            return broken[0]
        plain = (head + tail).isalpha() and (head + tail)[1:].islower()
        compound = head + hyphen + tail
        return head + tail if plain and compound.lower() not in compounds else compound

    broken = any(line.rstrip().endswith(_HYPHENS) for line in lines[:-1])
    text = "\n".join(lines)
    return join_wrapped(_BROKEN_WORD.sub(mend, text) if broken else text)


def _compounds(lines: list[str]) -> set[str]:
    """The words that have a hyphen in the middle of a line."""
    words = (word for line in lines if "-" in line for word in line.split() if "-" in word)
    return {word.strip(string.punctuation).lower() for word in words}


def _paragraph_lines(lines: Iterable[str], layout: str) -> Iterator[list[str]]:
    """A paragraph ends at each `line`, at each `blank` line, or as the text suggests (`auto`).

    No line is changed or left out: a blank one is a group of its own.
    """
    lines = iter(lines)
    if layout == "blank":
        yield from _grouped(lines, lambda previous, line: bool(line))
    for line in lines:
        # Look ahead only once there is doubt, so that a caller holding a pipe gets its answer.
        if layout == "auto" and _may_run_on(one_line(line)):
            sample = [line, *itertools.islice(lines, SAMPLE_LINES)]
            rest = itertools.chain(sample, lines)
            margin = _margin(list(map(one_line, sample)))
            yield from (
                _grouped(rest, partial(_continues, margin)) if margin else ([s] for s in rest)
            )
        else:
            yield [line]


def _may_run_on(line: str) -> bool:
    return len(line) in MARGINS and not _SENTENCE_END.search(line[-7:])


def _margin(lines: list[str]) -> int | None:
    """The column at which the lines were wrapped, if most breaks fall there, inside a sentence."""
    broken = [line for line, following in itertools.pairwise(lines) if line and following]
    lengths = sorted(len(line) for line in lines if line)
    margin = lengths[len(lengths) * 19 // 20]  # a long address may stick out
    run_on = sum(len(line) >= _FULL * margin and _may_run_on(line) for line in broken)
    return margin if margin in MARGINS and 2 * run_on > len(broken) else None


def _grouped(lines: Iterable[str], continues: Callable[[str, str], bool]) -> Iterator[list[str]]:
    held: list[str] = []
    for line in lines:
        if held and not continues(one_line(held[-1]), one_line(line)):
            yield held
            held = []
        if line.strip():
            held.append(line)
        else:
            yield [line]
    if held:
        yield held


def _continues(margin: int, previous: str, line: str) -> bool:
    if not line or _LIST_ITEM.match(line):
        return False
    return line[0].islower() or len(previous) + len(line.partition(" ")[0]) >= _FULL * margin


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    layout = settings.paragraphs or "line"
    saved = read_saved(file, data).in_unicode()
    groups = [own for group in _paragraph_lines(saved.lines(), layout) for own in _items(group)]

    def render(segments: list[Segment]) -> bytes:
        lines = map(_wrapped, map(text_of, segments), groups)
        return saved.encode("".join(line + "\n" for own in lines for line in own))

    compounds = _compounds(saved.lines())
    return Document([[_unwrapped(group, compounds)] for group in groups], render)


def _items(lines: list[str]) -> list[list[str]]:
    """Each item of a list is a paragraph, even with no blank line before it."""
    starts = [n for n, line in enumerate(lines) if not n or _LIST_ITEM.match(line.lstrip())]
    return [lines[start:end] for start, end in itertools.pairwise([*starts, len(lines)])]


def _wrapped(text: str, lines: list[str]) -> Iterator[str]:
    """At the margin of the source's lines, and with their indent."""
    if len(lines) == 1 or not text.strip():
        yield text
        return
    yield from textwrap.wrap(
        text,
        max(MARGINS.start, *map(len, lines)),
        subsequent_indent=_INDENT.findall(lines[1])[0],
        expand_tabs=False,
        replace_whitespace=False,
        break_long_words=False,
        break_on_hyphens=False,
    )
