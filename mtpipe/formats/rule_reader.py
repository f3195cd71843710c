"""Reads Moses's hierarchical rules: `a [X][X] b [X] ||| [X][X] c [X] ||| scores ||| links`.

A rule becomes a phrase pair of its words alone. Its links say where the gaps are: for each gap in
target order comes the pair (FIRST_GAP + its number in the source, the target words before it).
The links between words follow, and count no gaps.
"""

import re
from typing import NamedTuple

import numpy as np

from mtpipe.files import Block, TextFile
from mtpipe.formats.fields import BAD, skip_blanks, word_end, write_byte
from mtpipe.formats.table_reader import (
    BAD_COLUMNS,
    BAD_LENGTH,
    BAD_LINKS,
    BAD_SCORES,
    causes,
    ends_column,
    logs,
    next_column,
    read_link,
    read_scores,
)
from mtpipe.hashing import SEED, hash_bytes, mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, as_array, count_lines

MAX_GAPS, FIRST_GAP = 2, 254
MAX_SYMBOLS = FIRST_GAP - 1
# In a source side's key, this stands for a gap. It is no word's hash, so no input can spell it.
GAP = np.uint64(1)

_ANY_LABEL = re.compile(rb"\[.+\]")
_X_GAP = tuple(b"[X][X]")
_WORD, _GAP, _LABEL, _OTHER_GAP = range(4)  # kinds of symbol
_SOURCE, _TARGET = 0, 1

_BAD_LABEL, _BAD_GAPS, _BAD_PAIRING, _BAD_SOURCE = range(-8, -4)
_CAUSES = {
    BAD_LENGTH: f"a rule has over {MAX_SYMBOLS} symbols on one side; remove it",
    _BAD_LABEL: "each side of a rule must end in [X], and a gap is [X][X]; syntactic labels are "
    "not supported, and glue rules go in the last table of moses.ini",
    _BAD_GAPS: f"a rule has over {MAX_GAPS} gaps; extract the rules with at most {MAX_GAPS}",
    _BAD_PAIRING: "the fourth column must link each gap to one gap on the other side",
    _BAD_SOURCE: "a rule's source side is empty or only a gap; remove it",
}
# `number` counts words and gaps apart. A target gap's `partner` is its source gap's number.
_SYMBOL = np.dtype(
    (np.record, [(name, "i8") for name in ("kind", "start", "end", "number", "partner")])
)


class RuleRows(NamedTuple):
    sources: Array  # keys: `mix` over the hashes of the words, and GAP
    gaps: Array  # how many each rule has
    words: Ragged  # where each target word starts and ends in the block
    shapes: Ragged  # a byte for the number of target words, then two for each link
    scores: Array  # (rows, scores per row): natural logs
    prefixes: Array  # the keys of the proper beginnings of source sides that have gaps
    longest: int  # the most words in a source side that has none


def is_rule(line: bytes) -> bool:
    """Whether the line is of a rule table rather than a phrase table."""
    sides = [side.split() for side in line.split(b"|||")[:2]]
    labels = [side[-1] for side in sides if side and _ANY_LABEL.fullmatch(side[-1])]
    return len(labels) == 2 and b"[X]" in labels and len(sides[0]) > 1


def read_rules(file: TextFile, block: Block, score_count: int) -> RuleRows:
    lines, most = count_lines(block.data), len(block.data) // 2
    rows = RuleRows(
        np.empty(lines, np.uint64),
        np.empty(lines, np.uint8),
        Ragged(np.empty((most, 2), np.int64), np.zeros(lines + 1, np.int64)),
        Ragged(np.empty(2 * most, np.uint8), np.zeros(lines + 1, np.int64)),
        np.empty((lines, score_count), np.float32),
        np.empty(most, np.uint64),
        0,
    )
    count, line, prefixes, longest = _read_rules(as_array(block.data), rows)
    if count < 0:
        raise file.error((causes(score_count) | _CAUSES)[count], block.first_line + line)
    words, shapes = (
        Ragged(values[: starts[count]], starts[: count + 1])
        for values, starts in (rows.words, rows.shapes)
    )
    scores, distinct = logs(rows.scores[:count]), np.unique(rows.prefixes[:prefixes])
    return RuleRows(
        rows.sources[:count], rows.gaps[:count], words, shapes, scores, distinct, longest
    )


@compiled
def _read_rules(text: Array, rows: RuleRows) -> tuple[int, int, int, int]:
    """The number of rows or an error's code; the line; the number of prefixes; `longest`."""
    symbols = np.empty((2, MAX_SYMBOLS + 1), _SYMBOL)
    at = row = line = prefixes = longest = 0
    while at < len(text):
        at = skip_blanks(text, at)
        if text[at] != LF:
            at, size = _read_rule(text, at, symbols, rows, row)
            if at < 0:
                return at, line, 0, 0
            if not rows.gaps[row]:
                longest = max(longest, size)
            elif not row or rows.sources[row] != rows.sources[row - 1]:
                for length in range(1, size):
                    rows.prefixes[prefixes] = _key(text, symbols[_SOURCE, :length])
                    prefixes += 1
            row += 1
        while text[np.uint64(at)] != LF:
            at += 1
        at, line = at + 1, line + 1
    return row, line, prefixes, longest


@kernel
def _read_rule(text: Array, at: int, symbols: Array, rows: RuleRows, row: int) -> tuple[int, int]:
    """Where reading stopped, or an error's code; the number of symbols in the source."""
    at, sources = _read_side(text, at, symbols[_SOURCE])
    if at < 0:
        return at, 0
    at, targets = _read_side(text, at, symbols[_TARGET])
    if at < 0:
        return at, 0
    at = read_scores(text, at, rows.scores[row])
    if at == BAD:
        return BAD_SCORES, 0
    at = at if text[at] == LF else next_column(text, at)
    source, target = symbols[_SOURCE, :sources], symbols[_TARGET, :targets]
    return _add_rule(text, at, source, target, rows, row), sources


@kernel(forceinline=False)
def _read_side(text: Array, at: int, symbols: Array) -> tuple[int, int]:
    """The next column, or an error's code, and how many symbols come before the side's label."""
    size = 0
    while not ends_column(text, at):
        if size == len(symbols):
            return BAD_LENGTH, 0
        symbol = symbols[size]
        symbol.start, symbol.end = at, word_end(text, at)
        symbol.kind, symbol.partner = _kind(text[at : symbol.end]), -1
        if symbol.kind == _OTHER_GAP:
            return _BAD_LABEL, 0
        at, size = skip_blanks(text, symbol.end), size + 1
    if text[at] == LF:
        return BAD_COLUMNS, 0
    labelled = size > 0 and symbols[size - 1].kind == _LABEL
    return (next_column(text, at) if labelled else _BAD_LABEL), size - 1


@kernel
def _kind(symbol: Array) -> int:
    same = 0
    while same < min(len(symbol), len(_X_GAP)) and symbol[same] == _X_GAP[same]:
        same += 1
    if same == len(symbol) and same % 3 == 0:
        return _LABEL if same == 3 else _GAP
    return _OTHER_GAP if same >= 4 and symbol[-1] == _X_GAP[-1] else _WORD


@kernel
def _is_gap(symbol: np.record) -> bool:
    return symbol.kind == _GAP


@kernel(forceinline=False)
def _key(text: Array, source: Array) -> np.uint64:
    key = SEED
    for symbol in source:
        key = mix(key, GAP if _is_gap(symbol) else hash_bytes(text, symbol.start, symbol.end))
    return key


@kernel
def _add_rule(text: Array, at: int, source: Array, target: Array, rows: RuleRows, row: int) -> int:
    if not len(source) or (len(source) == 1 and _is_gap(source[0])):
        return _BAD_SOURCE
    rows.sources[row], rows.gaps[row] = _key(text, source), _number(source)
    at = _add_shape(text, at, source, target, rows.shapes, row)
    size = rows.words.starts[row]
    for symbol in target:
        rows.words.values[size, 0], rows.words.values[size, 1] = symbol.start, symbol.end
        size += not _is_gap(symbol)
    rows.words.starts[row + 1] = size
    return at


@kernel
def _number(side: Array) -> int:
    """Number the side's words and its gaps, and count the gaps."""
    gaps = 0
    for position, symbol in enumerate(side):
        symbol.number = gaps if _is_gap(symbol) else position - gaps
        gaps += _is_gap(symbol)
    return gaps


@kernel(forceinline=False)
def _add_shape(text: Array, at: int, source: Array, target: Array, shapes: Ragged, row: int) -> int:
    """Read the links. Returns where they end, or an error's code."""
    gaps, out, first = _number(source), shapes.values, shapes.starts[row]
    if gaps > MAX_GAPS:
        return _BAD_GAPS
    if _number(target) != gaps:
        return _BAD_PAIRING
    size = first + 1 + 2 * gaps
    while not ends_column(text, at):
        i, j, at = read_link(text, at)
        if at == BAD or i >= len(source) or j >= len(target):
            return BAD_LINKS
        left, right = source[i], target[j]
        if not (_is_gap(left) or _is_gap(right)):
            size = write_byte(out, write_byte(out, size, left.number), right.number)
        elif _is_gap(left) and _is_gap(right) and left.partner < 0 and right.partner < 0:
            left.partner, right.partner = right.number, left.number
        else:
            return _BAD_PAIRING
    shapes.starts[row + 1], size = size, write_byte(out, first, len(target) - gaps)
    for position, symbol in enumerate(target):
        if _is_gap(symbol):
            if symbol.partner < 0:
                return _BAD_PAIRING
            size = write_byte(out, size, FIRST_GAP + symbol.partner)
            size = write_byte(out, size, position - symbol.number)
    return at
