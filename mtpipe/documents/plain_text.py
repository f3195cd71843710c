"""Paragraphs in plain text, which may be hard-wrapped or have a paragraph or sentence a line."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

MARGINS = range(30, 133)  # the columns at which people wrap
SAMPLE_LINES = 200
_FULL = 0.7  # a line that reaches this share of the margin may have been broken to fit
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\s\"'’”“»«)\]」』]{0,6}$")
LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}\)) ")
_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]*")
_UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"  # Chinese and Japanese
_UNSPACED_BREAK = re.compile(f"(?<={_UNSPACED})\n(?={_UNSPACED})")


def one_line(text: str) -> str:
    """Every run of white space, of any kind, as one space."""
    if text.isprintable() and "  " not in text:  # no white space is printable but the space
        return text.strip()
    return " ".join(text.split())


def join_wrapped(text: str) -> str:
    """Each line break, with the white space round it, as one space."""
    if "\n" not in text:
        return text
    return _UNSPACED_BREAK.sub("", _BREAK.sub("\n", text)).replace("\n", " ")


def plain_paragraphs(lines: Iterable[str], layout: str = "auto") -> Iterator[str]:
    texts = (join_wrapped("\n".join(group)) for group in paragraph_lines(lines, layout))
    return filter(None, map(one_line, texts))


def paragraph_lines(lines: Iterable[str], layout: str) -> Iterator[list[str]]:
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
    return len(line) in MARGINS and not _SENTENCE_END.search(line)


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
    if not line or LIST_ITEM.match(line):
        return False
    return line[0].islower() or len(previous) + len(line.partition(" ")[0]) >= _FULL * margin
