"""Learning a language's typography from raw text."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from mtpipe.files import TextFile
from mtpipe.text.access_keys import without_keys
from mtpipe.text.normal import Range, locate, normal
from mtpipe.text.pairs import QUOTES, find_pairs
from mtpipe.text.protected import without_paired_tags
from mtpipe.text.typography import CLOSING, OPENING, Habits, Marks, ends, starts

SAMPLE_BYTES = 1 << 20  # habits show long before a corpus ends
_LEAST_EVIDENCE = 3
_APOSTROPHE = re.compile(r"['’](?<=\w.)(?=\w)")

Neighbours = Counter[tuple[str, str, str]]  # two tokens and the gap between them


def learn_habits(file: TextFile, tokenize: Callable[[list[str]], list[list[str]]]) -> Habits:
    sample = islice(file.lines(), None, None, os.path.getsize(file.path) // SAMPLE_BYTES + 1)
    lines = [without_keys(without_paired_tags(line)) for line in sample]
    neighbours, quotes = Neighbours(), Counter[Marks]()
    for line, tokens in zip(lines, tokenize(list(map(normal, lines)))):
        spans = locate(tokens, line, normal)
        gaps = [_gap(line[end:start]) for (_, end), (start, _) in zip(spans, spans[1:])]
        if '"' in tokens or "'" in tokens:
            quotes.update(_quotations(line, tokens, spans, gaps))
        neighbours.update(zip(tokens, tokens[1:], gaps))
    if _is_tokenised(neighbours):  # its spaces are not the language's
        return Habits({}, [])
    ranked = [marks for marks, count in quotes.most_common(4) if count >= _LEAST_EVIDENCE]
    apostrophes = Counter(_APOSTROPHE.findall("\n".join(lines)))
    return Habits(_gaps(neighbours), ranked, max("'’", key=apostrophes.__getitem__))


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
    by_edges: dict[str, Counter[str]] = defaultdict(Counter)
    for (left, right, gap), count in neighbours.items():
        by_edges[f"{ends[left]} {starts[right]}"][gap] += count
    rules = {
        edges: _usual(seen) for edges, seen in by_edges.items() if seen.total() >= _LEAST_EVIDENCE
    }
    by_word: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (left, right, gap), count in neighbours.items():
        if len(by_edges[edges := f"{ends[left]} {starts[right]}"]) > 1:
            for key in {f"{left} {starts[right]}", f"{ends[left]} {right}"} - {edges}:
                by_word[key, edges][gap] += count
    exceptions = {
        key: _usual(seen)
        for (key, edges), seen in by_word.items()
        if seen.total() >= _LEAST_EVIDENCE and _usual(seen) != rules[edges]
    }
    return exceptions | rules


def _usual(seen: Counter[str]) -> str:
    """First whether there is a space at all, and then which."""
    return "" if 2 * seen[""] > seen.total() else max(filter(None, seen), key=seen.__getitem__)
