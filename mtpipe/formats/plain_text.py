"""Paragraphs in plain text, which may be hard-wrapped or have a paragraph or sentence a line."""

import itertools
import re
from collections.abc import Iterable, Iterator

from mtpipe.files import TextFile

MARGINS = range(30, 133)  # the columns at which people wrap
SAMPLE_LINES = 200
_FULL = 0.7  # a line that reaches this share of the margin may have been broken to fit
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\s\"'’”“»«)\]」』]{0,6}$")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,2}\)) ")
_UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"  # Chinese and Japanese
_UNSPACED_BREAK = re.compile(f"(?<={_UNSPACED})\n(?={_UNSPACED})")


def one_line(text: str) -> str:
    """Every run of white space, of any kind, as one space."""
    return " ".join(text.split())


def saved_lines(file: TextFile) -> Iterator[str]:
    """The lines, even if only CR ends them, as some Mac programs save tables and subtitles."""
    lines = file._replace(cr_ends_lines=True).lines()
    head = list(itertools.islice(lines, 2))
    return itertools.chain(head[0].split("\r") if len(head) == 1 else head, lines)


def unwrap(lines: Iterable[str]) -> str:
    return one_line(_UNSPACED_BREAK.sub("", "\n".join(line.strip() for line in lines)))


def plain_paragraphs(lines: Iterable[str], layout: str = "auto") -> Iterator[str]:
    """A paragraph ends at each `line`, at each `blank` line, or as the text suggests (`auto`)."""
    lines = map(one_line, lines)
    if layout == "blank":
        yield from (unwrap(run) for filled, run in itertools.groupby(lines, bool) if filled)
        return
    for line in lines:
        # Look ahead only once there is doubt, so that a caller holding a pipe gets its answer.
        if layout == "auto" and _may_run_on(line):
            sample = [line, *itertools.islice(lines, SAMPLE_LINES)]
            rest = itertools.chain(sample, lines)
            margin = _margin(sample)
            yield from _unwrapped(rest, margin) if margin else filter(None, rest)
        elif line:
            yield line


def _may_run_on(line: str) -> bool:
    return len(line) in MARGINS and not _SENTENCE_END.search(line)


def _margin(lines: list[str]) -> int | None:
    """The column at which the lines were wrapped, if most breaks fall there, inside a sentence."""
    broken = [line for line, following in itertools.pairwise(lines) if line and following]
    lengths = sorted(len(line) for line in lines if line)
    margin = lengths[len(lengths) * 19 // 20]  # a long address may stick out
    run_on = sum(len(line) >= _FULL * margin and _may_run_on(line) for line in broken)
    return margin if margin in MARGINS and 2 * run_on > len(broken) else None


def _unwrapped(lines: Iterable[str], margin: int) -> Iterator[str]:
    held: list[str] = []
    for line in itertools.chain(lines, [""]):
        if held and not _continues(held[-1], line, margin):
            yield unwrap(held)
            held = []
        if line:
            held.append(line)


def _continues(previous: str, line: str, margin: int) -> bool:
    if not line or _LIST_ITEM.match(line):
        return False
    return line[0].islower() or len(previous) + len(line.partition(" ")[0]) >= _FULL * margin
