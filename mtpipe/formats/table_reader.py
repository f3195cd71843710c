"""Reads Moses's phrase and reordering tables: `source ||| target ||| scores [||| links ...]`."""

from typing import NamedTuple

import numpy as np

from mtpipe.files import Block, TextFile
from mtpipe.formats.fields import (
    BAD,
    BAR,
    MINUS,
    read_float,
    read_int,
    skip_blanks,
    word_end,
    write_byte,
)
from mtpipe.hashing import SEED, hash_bytes, mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, SPACE, as_array, is_blank

LOG_FLOOR = -100.0
MAX_PHRASE_WORDS = 255  # links are stored as bytes

BAD_COLUMNS, BAD_SCORES, BAD_LINKS, BAD_LENGTH = -1, -2, -3, -4


class Rows(NamedTuple):
    sources: Array  # keys: `mix` over the hashes of the words
    targets: Array
    scores: Array  # (rows, scores per row): natural logs
    entries: Ragged  # each target word and a space; LF; a source and a target byte per link
    longest: Array  # one number: the words in the longest source phrase


def read_entry(entries: Ragged, row: int) -> tuple[list[bytes], list[tuple[int, int]]]:
    """The target words and the links that a row of `Rows.entries` holds."""
    return split_entry(entries.row(row).tobytes())


def split_entry(entry: bytes) -> tuple[list[bytes], list[tuple[int, int]]]:
    text, _, links = entry.partition(b"\n")
    return text.split(b" ")[:-1], list(zip(links[::2], links[1::2]))


def read_rows(file: TextFile, block: Block, score_count: int) -> Rows:
    lines = block.data.count(b"\n")
    rows = Rows(
        np.empty(lines, np.uint64),
        np.empty(lines, np.uint64),
        np.empty((lines, score_count), np.float32),
        Ragged(np.empty(len(block.data), np.uint8), np.zeros(lines + 1, np.int64)),
        np.zeros(1, np.int64),
    )
    count, line = _read_rows(as_array(block.data), rows)
    if count < 0:
        raise file.error(causes(score_count)[count], block.first_line + line)
    scores = logs(rows.scores[:count])
    starts = rows.entries.starts[: count + 1]
    entries = Ragged(rows.entries.values[: starts[-1]], starts)
    return Rows(rows.sources[:count], rows.targets[:count], scores, entries, rows.longest)


def causes(score_count: int) -> dict[int, str]:
    return {
        BAD_COLUMNS: "expected source ||| target ||| scores; is the table truncated or binary?",
        BAD_SCORES: f"expected {score_count} probabilities; check num-features in moses.ini",
        BAD_LINKS: "the fourth column must hold i-j links within the phrases",
        BAD_LENGTH: f"a phrase has over {MAX_PHRASE_WORDS} words; remove it",
    }


def logs(probabilities: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(probabilities), LOG_FLOOR)


@compiled
def _read_rows(text: Array, rows: Rows) -> tuple[int, int]:
    """The number of rows, or an error's code and line."""
    at = count = line = 0
    while at < len(text):
        at = skip_blanks(text, at)
        if text[at] != LF:
            at = _read_row(text, at, rows, count)
            if at < 0:
                return at, line
            count += 1
        while text[np.uint64(at)] != LF:
            at += 1
        at += 1
        line += 1
    return count, line


@kernel
def _read_row(text: Array, at: int, rows: Rows, row: int) -> int:
    rows.sources[row], source_words, at = read_phrase(text, at)
    if text[at] == LF:
        return BAD_COLUMNS
    target = next_column(text, at)
    rows.targets[row], target_words, at = read_phrase(text, target)
    if text[at] == LF:
        return BAD_COLUMNS
    if max(source_words, target_words) > MAX_PHRASE_WORDS:
        return BAD_LENGTH
    rows.longest[0] = max(rows.longest[0], source_words)
    out = rows.entries.values
    size = _copy_words(text[target:at], out, rows.entries.starts[row])
    at = read_scores(text, next_column(text, at), rows.scores[row])
    if at == BAD:
        return BAD_SCORES
    at = at if text[at] == LF else next_column(text, at)
    while not ends_column(text, at):
        i, j, at = read_link(text, at)
        if at == BAD or i >= source_words or j >= target_words:
            return BAD_LINKS
        size = write_byte(out, write_byte(out, size, i), j)
    rows.entries.starts[row + 1] = size
    return at


@kernel
def ends_column(text: Array, at: int) -> bool:
    if text[at] != BAR:
        return text[at] == LF
    return text[at + 1] == BAR and text[at + 2] == BAR and word_end(text, at) == at + 3


@kernel
def next_column(text: Array, bars: int) -> int:
    return skip_blanks(text, bars + 3)


@kernel
def read_phrase(text: Array, at: int) -> tuple[np.uint64, int, int]:
    """The key and length of the phrase at a column's start, and where the column ends."""
    key, words = SEED, 0
    while not ends_column(text, at):
        end = word_end(text, at)
        key, words = mix(key, hash_bytes(text, at, end)), words + 1
        at = skip_blanks(text, end)
    return key, words, at


@kernel
def _copy_words(phrase: Array, out: Array, size: int) -> int:
    previous = SPACE
    for byte in phrase:
        if not is_blank(byte):
            size = write_byte(out, size, byte)
        elif not is_blank(previous):
            size = write_byte(out, size, SPACE)
        previous = byte
    return write_byte(out, size, LF)


@kernel
def read_scores(text: Array, at: int, scores: Array) -> int:
    for i in range(len(scores)):
        scores[i], at = read_float(text, at)
        if at == BAD or not 0 <= scores[i] < np.inf or word_end(text, at) != at:
            return BAD
        at = skip_blanks(text, at)
    return at if ends_column(text, at) else BAD


@kernel
def read_link(text: Array, at: int) -> tuple[int, int, int]:
    source, at = read_int(text, at)
    if at == BAD or text[at] != MINUS:
        return 0, 0, BAD
    target, at = read_int(text, at + 1)
    return source, target, (BAD if at == BAD else skip_blanks(text, at))
