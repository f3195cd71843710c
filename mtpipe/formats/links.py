"""Word links: a line per sentence pair, holding `i-j` for source word i and target word j.

In memory they are a `Ragged` with a row per line and int32 values of shape (links, 2), counted
from 0. Links keep the order, and any repeats, of the text.
"""

import numpy as np

from mtpipe.files import Block, TextFile
from mtpipe.formats.fields import (
    BAD,
    MAX_NUMBER_BYTES,
    MINUS,
    read_int,
    skip_blanks,
    word_end,
    write_byte,
    write_float,
    write_int,
)
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, SPACE, as_array

QUESTION, LETTER_P, COLON = b"?p:"
_MAX_INDEX = 2**31 - 1
_PROBABILITY_DIGITS = 3


def parse_links(file: TextFile, block: Block) -> Ragged:
    return _parse_block(file, block, gold=False)[0]


def parse_gold(file: TextFile, block: Block) -> tuple[Ragged, Array]:
    """All the links, and which of them are sure: `i-j` is, `i?j` and `ipj` are only possible."""
    return _parse_block(file, block, gold=True)


def _parse_block(file: TextFile, block: Block, gold: bool) -> tuple[Ragged, Array]:
    data = block.data
    room = len(data) // 4 + 1
    links = Ragged(np.empty((room, 2), np.int32), np.zeros(data.count(b"\n") + 1, np.int64))
    sure = np.empty(room, np.bool_)
    if (bad := _parse(as_array(data), gold, links, sure)) >= 0:
        word = data[bad : bad + 30].replace(b"\t", b" ").replace(b"\n", b" ").split(b" ")[0]
        raise file.error(
            f"{word.decode(errors='replace')!r} is not a link; write each as i-j, such as 0-2",
            block.first_line + data.count(b"\n", 0, bad),
        )
    size = links.starts[-1]
    return Ragged(links.values[:size], links.starts), sure[:size]


@compiled
def _parse(text: Array, gold: bool, links: Ragged, sure: Array) -> int:
    """Returns the position of the first word that is not a link, or -1."""
    at = size = 0
    for line in range(len(links.starts) - 1):
        at = skip_blanks(text, at)
        while text[at] != LF:
            source, middle = read_int(text, at)
            mark = text[middle]  # at BAD, this is the final LF
            if not (mark == MINUS or (gold and (mark == QUESTION or mark == LETTER_P))):
                return at
            target, end = read_int(text, middle + 1)
            if end == BAD or end != word_end(text, end) or max(source, target) > _MAX_INDEX:
                return at
            links.values[size, 0], links.values[size, 1] = source, target
            sure[size] = mark == MINUS
            size += 1
            at = skip_blanks(text, end)
        links.starts[line + 1] = size
        at += 1
    return -1


def check_range(
    file: TextFile,
    block: Block,
    links: Ragged,
    source_lengths: Array,
    target_lengths: Array,
    base: int = 0,
) -> None:
    """Refuse links to words that the block's sentences, counted from `base`, do not have."""
    limits = np.repeat(np.stack((source_lengths, target_lengths), 1), links.lengths(), 0)
    outside = np.flatnonzero((links.values >= limits + base) | (links.values < base))
    if len(outside):
        link = outside[0] // 2
        (i, j), (sources, targets) = links.values[link], limits[link]
        raise file.error(
            f"link {i}-{j} is outside a pair of {sources} and {targets} words; check the order "
            f"of the languages, the tokenisation, and that words count from {base}",
            block.first_line + int(np.searchsorted(links.starts, link, "right")) - 1,
        )


def format_links(links: Ragged, probabilities: Array | None = None) -> bytes:
    """A line per row. With a float32 probability for each link, they read `i-j:0.97`."""
    width = 2 * len(str(links.values.max(initial=0))) + 2
    if probabilities is None:
        probabilities = np.zeros(0, np.float32)
    room = width * len(links.values) + MAX_NUMBER_BYTES * len(probabilities) + links.rows
    out = np.empty(room, np.uint8)
    return out[: _format(out, links, probabilities)].tobytes()


@compiled
def _format(out: Array, links: Ragged, probabilities: Array) -> int:
    at = 0
    for row in range(len(links.starts) - 1):
        for link in range(links.starts[row], links.starts[row + 1]):
            if link > links.starts[row]:
                at = write_byte(out, at, SPACE)
            at = write_link(out, at, links.values[link, 0], links.values[link, 1])
            if len(probabilities):
                at = write_byte(out, at, COLON)
                at = write_float(out, at, np.float64(probabilities[link]), _PROBABILITY_DIGITS)
        at = write_byte(out, at, LF)
    return at


@kernel
def write_link(out: Array, at: int, source: int, target: int) -> int:
    return write_int(out, write_byte(out, write_int(out, at, source), MINUS), target)
