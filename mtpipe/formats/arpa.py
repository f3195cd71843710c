"""Reading ARPA back-off models, as KenLM, SRILM and IRSTLM write them.

A line is `log10 probability, n words, optional log10 back-off`. Words are bytes.
"""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.files import Block, StrPath, TextFile
from mtpipe.formats.fields import BAD, byte_at, read_float, skip_blanks, word_end
from mtpipe.hashing import ABSENT, find, hash_bytes
from mtpipe.jit import compiled, kernel
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.vocabulary import LF, Vocabulary, as_array, count_lines, is_blank, split_words

UNKNOWN, BEGIN, END = b"<unk>", b"<s>", b"</s>"
CAPITAL_UNKNOWN = b"<UNK>"  # another spelling of <unk>
LOG_ZERO = -99.0
MAX_ORDER = 255

_MAX_PREAMBLE_LINES = 10_000
_LARGEST_WEIGHT = float(np.finfo(np.float32).max)
_HEADING = re.compile(rb"(\\(?<![^\n].)(?:data\\|end\\|\d+-grams:))[ \t]*\n")  # starts a line
_COUNT = re.compile(rb"ngram\s+(\d{1,3})\s*=\s*(\d{1,12})")
_CAPITAL_UNKNOWN = re.compile(rb"(?<=[ \t])<UNK>(?=[ \t\n])")
_MINUS_INFINITY = tuple(b"-inf")
_WELL_FORMED, _MALFORMED, _UNLISTED_WORD = range(3)
_OTHER_FORMATS = {
    (b"iARPA", b"qARPA", b"blmt", b"Qblmt"): (
        "IRSTLM's own formats are not supported; convert it with compile-lm --text=yes"
    ),
    (b"SRILM_BINARY",): "SRILM's binary format is not supported; convert it with ngram -write-lm",
    (b"mmap lm ",): "is a KenLM binary already; give an ARPA file",
    (b"mtpipe compact-lm ",): "is a compact binary already; give an ARPA file",
}


class NGrams(NamedTuple):
    """Some n-grams of one order."""

    words: Array  # [n-gram, position]
    probabilities: Array
    backoffs: Array


class ArpaReader:
    """Reads a file once: `counts` on opening, then `ngrams`. Unigrams fill `vocabulary`."""

    def __init__(self, path: StrPath, chunks: Iterable[bytes] | None = None) -> None:
        """`chunks` are the file's bytes, if the caller has opened it already."""
        self.file = TextFile(path, encoding=None)
        blocks = self.file.split(chunks or self.file.chunks(), count_lines)
        self.vocabulary = Vocabulary([UNKNOWN])
        self._has_capital_unknown = False
        self._sections = itertools.groupby(_headed(blocks), lambda pair: pair[0])
        self._skip_preamble()
        self.counts = self._read_counts()

    def ngrams(self, threads: int = 1) -> Iterator[NGrams]:
        """All n-grams in the file's order, shortest first."""
        for order, expected in enumerate(self.counts, 1):
            blocks, found = self._section(f"\\{order}-grams:"), 0
            parse = functools.partial(self._parse, order)
            for ngrams in ordered_map(parse, blocks, threads if order > 1 else 1):
                found += len(ngrams.words)
                yield ngrams
            if found != expected:
                cause = f"has {found} {order}-grams but its header says {expected}"
                raise self.file.error(f"{cause}; is it truncated or edited?")
        ending = self._section("\\end\\")
        if any(block.data.strip() for block in ending) or next(self._sections, None):
            raise self.file.error("text follows \\end\\; a file holds one model")

    def _section(self, heading: str) -> Iterable[Block]:
        found, pairs = next(self._sections, (None, ()))
        if found != heading:
            raise self.file.error(f"has no {heading} line where one is due; is it truncated?")
        return (block for _, block in pairs)

    def _skip_preamble(self) -> None:
        for block in self._section(""):
            for marks, message in _OTHER_FORMATS.items():
                if block.first_line == 1 and block.data.lstrip().startswith(marks):
                    raise self.file.error(message)
            if block.first_line > _MAX_PREAMBLE_LINES:
                break

    def _read_counts(self) -> list[int]:
        heading, pairs = next(self._sections, (None, ()))
        if heading != "\\data\\":
            raise self.file.error("not a language model; give an ARPA file or a KenLM binary")
        counts: list[int] = []
        for _, block in pairs:
            for number, line in enumerate(block.data.split(b"\n"), block.first_line):
                match = _COUNT.fullmatch(line.strip())
                if match and int(match[1]) == len(counts) + 1:
                    counts.append(int(match[2]))
                elif line.strip():
                    raise self.file.error(f"expected ngram {len(counts) + 1}=COUNT", number)
        if not 1 <= len(counts) <= MAX_ORDER:
            raise self.file.error(f"has order {len(counts)}; orders 1 to {MAX_ORDER} are supported")
        return counts

    def _parse(self, order: int, block: Block) -> NGrams:
        data = block.data
        self._has_capital_unknown |= order == 1 and CAPITAL_UNKNOWN in data
        if self._has_capital_unknown:
            data = _CAPITAL_UNKNOWN.sub(UNKNOWN, data)
        text = as_array(data)
        if order == 1:
            spans, starts = split_words(text, data.count(b"\n"))
            self.vocabulary.intern(text, spans[starts[:-1][np.diff(starts) > 1] + 1])
        room = len(data) // (2 * order + 2) + 1
        out = NGrams(np.empty((room, order), np.int32), *np.empty((2, room), np.float32))
        rows, at, fault = _parse_lines(text, self.vocabulary.index, out)
        if fault != _WELL_FORMED:
            cause = f"expected a log probability, {order} word(s) and perhaps a back-off"
            if fault == _UNLISTED_WORD:
                cause = "has a word that is not among the 1-grams"
            line = block.first_line + data.count(b"\n", 0, at)
            raise self.file.error(f"{cause}; is the file truncated or edited?", line)
        return NGrams(*(column[:rows] for column in out))


def _headed(blocks: Iterable[Block]) -> Iterator[tuple[str, Block]]:
    """Blocks of lines with the heading above them. Each heading has at least one, maybe empty."""
    heading = ""
    yield heading, Block(b"", 1)
    for data, line in blocks:
        while b"\\" in data and (match := _HEADING.search(data)):
            yield heading, Block(data[: match.start()], line)
            line += data.count(b"\n", 0, match.end())
            heading, data = match[1].decode(), data[match.end() :]
        yield heading, Block(data, line)


@compiled
def _parse_lines(text: Array, index: Array, out: NGrams) -> tuple[int, int, int]:
    """The number of n-grams read, the start of the line reached, and its fault if any."""
    rows = at = 0
    while at < len(text):
        end = skip_blanks(text, at)
        if byte_at(text, end) != LF:
            end, fault = _parse_line(text, end, index, out, np.uint64(rows))
            if fault != _WELL_FORMED:
                return rows, at, fault
            rows += 1
        at = end + 1
    return rows, at, _WELL_FORMED


@kernel
def _parse_line(text: Array, at: int, index: Array, out: NGrams, row: np.uint64) -> tuple[int, int]:
    out.probabilities[row], at = _read_weight(text, at)
    for i in range(out.words.shape[1]):
        if at == BAD or byte_at(text, at) == LF:
            return at, _MALFORMED
        end = word_end(text, at)
        out.words[row, i] = find(index, hash_bytes(text, at, end))
        if out.words[row, i] == ABSENT:
            return at, _UNLISTED_WORD
        at = skip_blanks(text, end)
    out.backoffs[row] = 0
    if byte_at(text, at) != LF:
        out.backoffs[row], at = _read_weight(text, at)
    return at, (_MALFORMED if at == BAD or byte_at(text, at) != LF else _WELL_FORMED)


@kernel
def _read_weight(text: Array, at: int) -> tuple[float, int]:
    """A field that holds a logarithm, and the start of the next field."""
    value, end = read_float(text, at)
    if end == BAD:
        value, end = LOG_ZERO, at
        for byte in _MINUS_INFINITY:
            if byte_at(text, end) != byte:
                return value, BAD
            end += 1
    if abs(value) > _LARGEST_WEIGHT or not (
        is_blank(byte_at(text, end)) or byte_at(text, end) == LF
    ):
        return value, BAD
    return value, skip_blanks(text, end)
