"""Explanations as plain text, for mt-translate --explain."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap, zip_longest
from pathlib import Path

from mtpipe.documents.matches import MIN_MATCH
from mtpipe.files import TextFile, join_lines
from mtpipe.report.explainer import ExplainedLine, Explainer
from mtpipe.report.settings import RIVALS
from mtpipe.system.engines.explanation import Attention, Explanation, Loss, Option, Span

_BAR, _LEAST_ATTENTION = 20, 0.1
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")  # could command the terminal

Row = Sequence[str]


def explain_files(
    system: Path,
    files: Iterable[TextFile],
    threads: int,
    glossaries: Iterable[TextFile] = (),
    memories: Iterable[TextFile] = (),
    allow_tokenizer: bool = False,
    min_match: int = MIN_MATCH,
) -> Iterator[bytes]:
    explainer = Explainer(system, threads, glossaries, memories, allow_tokenizer, min_match)
    previous = ""
    for block in (block for file in files for block in file.blocks()):
        for line in explainer.explain(block.lines(), previous if block.first_line > 1 else ""):
            previous = line.source
            yield join_lines(_CONTROL.sub("�", text) for text in describe(line))


def describe(line: ExplainedLine) -> Iterator[str]:
    yield f"Source:       {line.source}".rstrip()
    yield f"Translation:  {line.translation}".rstrip()
    for sentence in line.sentences:
        for rows, numbers in _tables(sentence):
            if len(rows) > 1:
                yield ""
                yield from _aligned(rows, numbers)
    if line.translation and not line.sentences:
        yield "  Copied, or taken from a memory: the model had no part in it."
    yield ""


def _tables(sentence: Explanation) -> Iterator[tuple[list[Row], tuple[int, ...]]]:
    """Each table's header and rows, and which of its columns hold numbers."""
    yield [("Source", "Chosen", "In place", "Lost"), *_phrases(sentence)], (2,)
    if sentence.attention:
        yield [("Word", "Attends to"), *_attention(sentence.attention)], ()
    elif not sentence.phrases:
        yield [("Word", "Linked to"), *_links(sentence)], ()
    yield [("Feature", "Score", "Share", ""), *_shares(sentence)], (1, 2)
    yield [("Behind", "Runners-up"), *_runners_up(sentence)], (0,)


def _source(sentence: Explanation, positions: Iterable[int]) -> str:
    return " ".join(sentence.source[i] + " (unknown)" * (i in sentence.unknown) for i in positions)


def _phrases(sentence: Explanation) -> Iterator[Row]:
    """Rules are drawn as trees, with the children in the order of the translation."""
    children, stems = defaultdict(list), {}
    for phrase in sentence.phrases:
        children[phrase.parent].append(phrase.source)
    for number, (source, _, gain, chosen, rivals, losses, parent) in enumerate(sentence.phrases):
        branch = stems[number] = ""
        if parent >= 0:
            siblings = children[parent]
            last, gap = source == siblings[-1], sorted(siblings).index(source) + 1
            branch = f"{stems[parent]}{'└' if last else '├'}{gap if siblings[1:] else '─'} "
            stems[number] = stems[parent] + ("   " if last else "│  ")
        side = _source_side(sentence, source, sorted(children[number]))
        shown = rivals[: max(RIVALS, len(losses))]
        more = len(rivals) - len(shown)
        lost = [*starmap(_option, zip_longest(shown, losses)), *[f"{more} more"] * (more > 0)]
        yield branch + side, _option(chosen), f"{gain:+.2f}", "; ".join(lost)


def _source_side(sentence: Explanation, span: Span, gaps: list[Span]) -> str:
    parts, at = list[str](), span[0]
    for number, (start, end) in enumerate(gaps, 1):
        parts += _source(sentence, range(at, start)), f"[{number}]"
        at = end
    return " ".join(filter(None, [*parts, _source(sentence, range(at, span[1]))]))


def _option(option: Option, loss: Loss | None = None) -> str:
    share = "" if option.probability is None else f", {_percent(option.probability)}"
    return f"{option.text or '(nothing)'} ({option.score:+.2f}{share}{_reason(loss)})"


def _reason(loss: Loss | None) -> str:
    if not loss:
        return ""
    cause = loss.feature if loss.margin < 0 else "missed by the search" if loss.margin else "a tie"
    return f", here {loss.margin:+z.2f}: {cause}"


def _links(sentence: Explanation) -> Iterator[Row]:
    for position, word in enumerate(sentence.target):
        yield word, _source(sentence, sorted(i for i, j in sentence.links if j == position))


def _attention(attention: Attention) -> Iterator[Row]:
    for word, weights in zip(attention.target, attention.weights):
        ranked = sorted(zip(weights, attention.source), key=lambda pair: -pair[0])
        strong = ranked[:1] + [pair for pair in ranked[1:] if pair[0] >= _LEAST_ATTENTION]
        yield word, ", ".join(f"{source} {_percent(weight)}" for weight, source in strong)


def _shares(sentence: Explanation) -> Iterator[Row]:
    for feature, score, part in sentence.shares:
        share = "fixed" if part is None else _percent(part)
        yield feature, f"{score:+.2f}", share, "█" * round(_BAR * (part or 0))
    if sentence.shares:
        yield "All", f"{sum(share.score for share in sentence.shares):+.2f}", "", ""


def _runners_up(sentence: Explanation) -> Iterator[Row]:
    for words, margin, reasons in sentence.runners_up:
        yield f"{abs(margin):.2f}", " ".join(words)
        if reasons:
            yield "", "  " + ", ".join(f"{feature} {score:+.2f}" for feature, score in reasons)


def _percent(part: float) -> str:
    return "<1%" if 0 < part < 0.005 else f"{part:.0%}"


def _aligned(rows: list[Row], numbers: tuple[int, ...]) -> Iterator[str]:
    widths = [max(map(_width, column)) for column in zip(*rows)]
    for row in rows:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths))
        cells = (g + c if n in numbers else c + g for n, (c, g) in enumerate(zip(row, gaps)))
        yield "  ".join(["", *cells]).rstrip()


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    spacing = [c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf")]
    return len(spacing) + sum(unicodedata.east_asian_width(c) in "WF" for c in spacing)
