"""Word lattices as Moses reads them: PLF, a line each, and confusion networks, a paragraph each.

Nodes are numbered from 0, every arc leads to a later node, and the last node is the goal.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.errors import BadLine, UserError
from mtpipe.files import MAX_LINE_BYTES, Block, TextFile
from mtpipe.formats.xml_input import split
from mtpipe.ragged import Array

MAX_NODES, MAX_ARCS = 10_000, 100_000
EPSILON = b"*EPS*"

WordOf = Callable[[bytes], bytes]  # takes a token's other factors off

_QUOTED = rb"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)["]"""
_OPEN, _CLOSE = re.compile(rb"\s*+\("), re.compile(rb"\s*+\)\s*+,?")
_ARC = re.compile(rb"\s*+\(\s*+(?:%s)\s*+,([^()]*+)\)\s*+,?" % _QUOTED)
_ESCAPE = re.compile(rb"\\(.)")
_BLANK_LINE = re.compile(rb"^[ \t]*+\n", re.MULTILINE)
_PLF = "a lattice looks like ((('ein',0.7,1),('eine',0.3,1),),(('haus',1.0,1),),)"


class Lattice(NamedTuple):
    """Arcs, in the order of their starts. At least one path leads to the goal."""

    words: list[bytes]  # empty for an epsilon
    starts: Array
    ends: Array
    probabilities: Array  # (arc, score)
    goal: int
    line: int  # where it starts in its block, from 0


class _Arc(NamedTuple):
    word: bytes
    start: int
    end: int
    probabilities: Sequence[float]


def read_plf(lines: bytes, scores: int, word_of: WordOf) -> Iterator[Lattice]:
    """Each arc has that many probabilities."""
    for index, line in enumerate(lines.split(b"\n")[:-1]):
        try:
            arcs, goal = _parse_plf(line, scores) if line.strip() else ([], 0)
        except UserError as error:
            raise BadLine(str(error), index) from None
        yield _with_epsilons(_lattice(arcs, goal, scores, index), word_of)


def read_networks(lines: bytes, scores: int, word_of: WordOf) -> Iterator[Lattice]:
    """A line is a column of words, each with its probabilities. An empty line ends a network."""
    arcs: list[_Arc] = []
    first, rows = 0, lines.split(b"\n")[:-1]
    for index, fields in enumerate(map(split, rows)):
        if not fields:
            yield _with_epsilons(_lattice(arcs, index - first, scores, first), word_of)
            arcs, first = [], index + 1
        try:
            for at in range(0, len(fields), 1 + scores):
                word, *numbers = fields[at : at + 1 + scores]
                arcs.append(_arc(word, index - first, 1, numbers, scores))
                _check_size(len(arcs), index - first)
        except UserError as error:
            raise BadLine(str(error), index) from None
    if arcs:
        yield _with_epsilons(_lattice(arcs, len(rows) - first, scores, first), word_of)


def one_path(words: list[bytes], scores: int, line: int) -> Lattice:
    if len(words) > MAX_NODES:
        raise BadLine(f"a line has over {MAX_NODES:,} words; put one sentence on each line", line)
    arcs = [_Arc(word, at, at + 1, [1.0] * scores) for at, word in enumerate(words)]
    return _lattice(arcs, len(words), scores, line)


def whole_networks(file: TextFile, blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks again, cut so that each ends with the empty line after a network."""
    pending, line = bytearray(), 1
    for block in blocks:
        end = max((blank.end() for blank in _BLANK_LINE.finditer(block.data)), default=0)
        if end:
            whole = bytes(pending) + block.data[:end]
            yield Block(whole, line)
            pending, line = bytearray(), line + whole.count(b"\n")
        pending += block.data[end:]
        if len(pending) > MAX_LINE_BYTES:
            raise file.error("a network is over 16 MiB; put an empty line after each one", line)
    if pending:
        yield Block(bytes(pending) + b"\n", line)


def split_networks(whole: bytes) -> list[bytes]:
    """The lines of each network in one of those blocks, without the empty one."""
    return _BLANK_LINE.split(whole)[:-1]


def _parse_plf(line: bytes, scores: int) -> tuple[list[_Arc], int]:
    arcs, node, at = [], 0, _skip(_OPEN, line, 0)
    while column := _OPEN.match(line, at):
        at = column.end()
        while arc := _ARC.match(line, at):
            *numbers, distance = arc[3].rstrip(b" \t,").split(b",")
            word = _ESCAPE.sub(rb"\1", arc[1] or arc[2] or b"")
            arcs.append(_arc(word, node, _distance(distance.strip()), numbers, scores))
            _check_size(len(arcs), 0)
            at = arc.end()
        at, node = _skip(_CLOSE, line, at), node + 1
        _check_size(0, node)
    if rest := line[_skip(_CLOSE, line, at) :].strip():
        raise UserError(f"{_shown(rest)} follows the end of the lattice; {_PLF}")
    _check_paths(arcs, node)
    return arcs, node


def _skip(pattern: re.Pattern[bytes], line: bytes, at: int) -> int:
    if found := pattern.match(line, at):
        return found.end()
    place = _shown(line[at:].strip()) or "the end of the line"
    raise UserError(f"is not PLF at {place}; {_PLF}")


def _shown(text: bytes) -> str:
    return text[:40].decode(errors="ignore")


def _distance(text: bytes) -> int:
    if not re.fullmatch(rb"0*[1-9][0-9]{0,8}", text[:20]):
        message = f"an arc ends in {_shown(text) or 'nothing'}; end it with its length, from 1"
        raise UserError(message)
    return int(text)


def _arc(word: bytes, start: int, distance: int, numbers: list[bytes], scores: int) -> _Arc:
    if b" " in word or b"\t" in word:
        raise UserError(f"the word '{_shown(word)}' holds a space; give each word its own arc")
    probabilities = list(map(_probability, numbers))
    if len(probabilities) != scores:
        message = f"'{_shown(word)}' has {len(numbers)} probabilities, not {scores}"
        raise UserError(f"{message}; give as many as InputFeature's num-input-features")
    return _Arc(word, start, start + distance, probabilities)


def _probability(text: bytes) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if number < 0:
        raise UserError(f"{number:g} is not a probability; if it is a log, give its exp()")
    if not math.isfinite(number):
        remedy = "sparse scores are not supported" if b"=" in text else "follow each word with one"
        raise UserError(f"{_shown(text.strip())} is not a probability; {remedy}")
    return number


def _check_size(arcs: int, nodes: int) -> None:
    if arcs > MAX_ARCS or nodes > MAX_NODES:
        limits = f"{MAX_NODES:,} nodes or {MAX_ARCS:,} arcs"
        raise UserError(f"a lattice has over {limits}; prune it, or give each sentence its own")


def _check_paths(arcs: list[_Arc], goal: int) -> None:
    reached = {0}
    for word, start, end, _ in arcs:
        if end > goal:
            raise UserError(f"the arc of '{_shown(word)}' leads past the last node; shorten it")
        if start in reached:
            reached.add(end)
    if goal not in reached:
        raise UserError("no path leads to the lattice's last node; check the lengths of its arcs")


def _with_epsilons(lattice: Lattice, word_of: WordOf) -> Lattice:
    """An epsilon may have other factors, or lack them."""
    epsilons = {token for token in lattice.words if EPSILON in token and word_of(token) == EPSILON}
    return lattice._replace(words=[b"" if token in epsilons else token for token in lattice.words])


def _lattice(arcs: list[_Arc], goal: int, scores: int, line: int) -> Lattice:
    words, starts, ends, probabilities = zip(*arcs) if arcs else ((), (), (), ())
    table = np.array(probabilities, float).reshape(len(arcs), scores)
    return Lattice(list(words), np.array(starts, int), np.array(ends, int), table, goal, line)
