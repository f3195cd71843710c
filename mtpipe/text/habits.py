"""Learning a language's typography from raw text."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from mtpipe.files import TextFile
from mtpipe.text.corpus_markup import without_markup
from mtpipe.text.filters import Memo
from mtpipe.text.normal import Range, locate, normal
from mtpipe.text.pairs import QUOTES, find_pairs
from mtpipe.text.segmenter import has_unspaced
from mtpipe.text.typography import CLOSING, OPENING, Habits, Marks, end_of, start_of

SAMPLE_BYTES = 1 << 20  # habits show long before a corpus ends
_LEAST_EVIDENCE = 3
_CLEAR_MAJORITY = 0.8
_TWINS = (".。．", "?？", "!！", ":：", ";；")
_CHINESE_OR_JAPANESE = re.compile("[\u3040-\u9fff]")  # no word of theirs has spacing of its own
_APOSTROPHE = re.compile(r"['’](?<=\w.)(?=\w)")

Neighbours = Counter[tuple[str, str, str]]  # two tokens and the gap between them


def learn_habits(file: TextFile, tokenize: Callable[[list[str]], list[list[str]]]) -> Habits:
    sample = islice(file.lines(), None, None, os.path.getsize(file.path) // SAMPLE_BYTES + 1)
    lines = list(map(without_markup, sample))
    neighbours, quotes = Neighbours(), Counter[Marks]()
    for line, tokens in zip(lines, tokenize(list(map(normal, lines)))):
        spans = locate(tokens, line, normal)
        gaps = [_gap(line[end:start]) for (_, end), (start, _) in zip(spans, spans[1:])]
        if '"' in tokens or "'" in tokens:
            quotes.update(_quotations(line, tokens, spans, gaps))
        neighbours.update(zip(tokens, tokens[1:], gaps))
    if _is_tokenised(neighbours):  # its spaces are not the language's
        return Habits({}, [], {})
    ranked = [marks for marks, count in quotes.most_common(4) if count >= _LEAST_EVIDENCE]
    marks = dict(_wide_marks(neighbours))
    apostrophes = Counter(_APOSTROPHE.findall("\n".join(lines)))
    if apostrophes["’"] > apostrophes["'"]:
        marks["'"] = "’"
    return Habits(_gaps(neighbours), ranked, marks)


def _wide_marks(neighbours: Neighbours) -> Iterator[tuple[str, str]]:
    """A corpus that mixes . and 。 would give a text that does."""
    counts = Counter[str]()
    for (left, right, _), count in neighbours.items():
        if len(right) == 1 and has_unspaced(left):
            counts[right] += count
    for twins in _TWINS:
        if counts[usual := max(twins, key=counts.__getitem__)] >= _LEAST_EVIDENCE:
            yield from ((mark, usual) for mark in twins if mark != usual)
    # Chinese has two commas, for clauses and for lists. Both stay.
    if (comma := max(",，、", key=counts.__getitem__)) != ",":
        yield ",", comma


def _gap(between: str) -> str:
    if between in ("", " ", "\xa0", "\u202f"):
        return between
    return " " * any(map(str.isspace, between))


def _quotations(
    line: str, tokens: list[str], spans: list[Range], gaps: list[str]
) -> Iterator[Marks]:
    """The marks of each quotation. Its tokens are changed to say which opens and which closes."""
    for opening, closing in find_pairs(line, tokens, spans):
        if opening is not None and closing is not None and tokens[opening] in QUOTES:
            first, last = (line[slice(*spans[at])] for at in (opening, closing))
            inside = gaps[opening] if gaps[opening] == gaps[closing - 1] else ""
            yield first + inside, inside + last
            tokens[opening], tokens[closing] = OPENING, CLOSING


def _is_tokenised(neighbours: Neighbours) -> bool:
    """No language sets its commas and full stops apart."""
    spaced = Counter[bool]()
    for (_, right, gap), count in neighbours.items():
        if right in (".", ",", "。", "、", "，"):
            spaced[bool(gap)] += count
    return spaced[True] > spaced[False]


def _gaps(neighbours: Neighbours) -> dict[str, str]:
    starts, ends = Memo(start_of), Memo(end_of)
    by_edges: dict[str, Counter[str]] = defaultdict(Counter)
    for (left, right, gap), count in neighbours.items():
        by_edges[f"{ends[left]} {starts[right]}"][gap] += count
    by_word: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (left, right, gap), count in neighbours.items():
        edges = f"{ends[left]} {starts[right]}"
        if len(by_edges[edges]) > 1 and not _CHINESE_OR_JAPANESE.search(left + right):
            for key in sorted({f"{left} {starts[right]}", f"{ends[left]} {right}"} - {edges}):
                by_word[key, edges][gap] += count
    gaps = {edges: _usual(seen) for edges, seen in by_edges.items() if _is_habit(seen, edges)}
    for (key, edges), seen in by_word.items():
        if _is_habit(seen, edges) and _usual(seen) != _usual(by_edges[edges]):
            gaps[key] = _usual(seen)
    return gaps


def _is_habit(seen: Counter[str], edges: str) -> bool:
    """Beside an unspaced script there is no rule to fall back on, so a bare majority will do."""
    share = max(seen[""], seen.total() - seen[""]) / seen.total()
    return seen.total() >= _LEAST_EVIDENCE and (share >= _CLEAR_MAJORITY or "字" in edges)


def _usual(seen: Counter[str]) -> str:
    """First whether there is a space at all, and then which."""
    return "" if 2 * seen[""] > seen.total() else max(filter(None, seen), key=seen.__getitem__)
