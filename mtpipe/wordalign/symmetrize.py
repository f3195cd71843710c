"""Joining the two directions' links by the heuristics of Koehn, Och and Marcu (2003).

Growing depends on the order in which links are visited. This is symal's order.
"""

from collections.abc import Iterator

import numpy as np

from mtpipe.files import Block, StrPath, parallel_blocks
from mtpipe.formats.giza import LinkFile
from mtpipe.formats.links import format_links, parse_links
from mtpipe.jit import compiled, kernel
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array, Ragged, offsets

FORWARD, REVERSE, BOTH = 1, 2, 3  # which directions hold a link
MAX_INDEX = 10_000
# Steps in (target, source); the last four are diagonal.
_NEIGHBOURS = np.array([(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)])


def symmetrize_files(
    forward: StrPath, reverse: StrPath, method: str, threads: int = 1
) -> Iterator[bytes]:
    files = LinkFile(forward, reverse=False), LinkFile(reverse, reverse=True)

    def convert(blocks: tuple[Block, ...]) -> bytes:
        ahead, back = map(_parse, files, blocks)
        return format_links(symmetrize(ahead, back, method))

    return ordered_map(convert, parallel_blocks(*files), threads)


def _parse(file: LinkFile, block: Block) -> Ragged:
    links = parse_links(file, block)
    if links.values.max(initial=0) >= MAX_INDEX:
        row = np.searchsorted(links.starts, links.values.argmax() // 2, "right") - 1
        message = f"a sentence has over {MAX_INDEX} words; split it before aligning"
        raise file.error(message, block.first_line + int(row))
    return links


def symmetrize(forward: Ragged, reverse: Ragged, method: str) -> Ragged:
    """Both inputs, and the result, are source-target links."""
    marked = np.concatenate((_packed(forward) | FORWARD, _packed(reverse) | REVERSE))
    marked.sort()
    firsts = np.flatnonzero(np.diff(marked >> 2, prepend=-1))
    directions = (np.bitwise_or.reduceat(marked, firsts) & BOTH).astype(np.uint8)
    keys = marked[firsts]
    values = np.stack((keys >> 2 & 0xFFFF, keys >> 18 & 0xFFFF), 1).astype(np.int32)
    union = Ragged(values, np.searchsorted(keys, np.arange(forward.rows + 1) << 34))
    return keep(union, choose(union, directions, method))


def _packed(links: Ragged) -> Array:
    rows = np.repeat(np.arange(links.rows) << 34, links.lengths())
    return rows | links.values[:, 1].astype(np.int64) << 18 | links.values[:, 0] << 2


def keep(links: Ragged, chosen: Array) -> Ragged:
    return Ragged(np.compress(chosen, links.values, 0), offsets(chosen)[links.starts])


def choose(links: Ragged, directions: Array, method: str) -> Array:
    """Which links the method keeps. They must be distinct, and sorted by target, then source."""
    if method == "intersect":
        return directions == BOTH
    if not method.startswith("grow"):
        return directions & {"forward": FORWARD, "reverse": REVERSE, "union": BOTH}[method] > 0
    chosen = directions == BOTH
    final = {"grow": 0, "grow-diag": 0, "grow-diag-final": 1, "grow-diag-final-and": 2}[method]
    size = links.values.max(initial=0) + 3  # with a border
    grid, covered = np.zeros((size, size), np.int32), np.zeros((2, size), np.bool_)
    _grow_all(links, directions, 8 if "diag" in method else 4, final, chosen, grid, covered)
    return chosen


@compiled
def _grow_all(
    links: Ragged,
    directions: Array,
    neighbours: int,
    final: int,  # how many of a link's words must be free in the final step; 0 omits that
    chosen: Array,
    grid: Array,  # 1 + the number of the link that could be added at each place
    covered: Array,
) -> None:
    for row in range(len(links.starts) - 1):
        numbers = range(links.starts[row], links.starts[row + 1])
        for n in numbers:
            if chosen[n]:
                _add(links.values, n, 0, chosen, covered)
            elif directions[n]:
                grid[links.values[n, 1] + 1, links.values[n, 0] + 1] = n + 1
        while _grow(links.values, numbers, neighbours, chosen, grid, covered):
            pass
        for direction in range(FORWARD, BOTH if final else FORWARD):
            for n in numbers:
                if directions[n] == direction:
                    _add(links.values, n, final, chosen, covered)
        for n in numbers:
            source, target = links.values[n, 0], links.values[n, 1]
            grid[target + 1, source + 1] = covered[0, source] = covered[1, target] = False


@kernel
def _grow(
    links: Array, numbers: range, neighbours: int, chosen: Array, grid: Array, covered: Array
) -> bool:
    added = False
    for n in numbers:
        if chosen[n]:
            for k in range(neighbours):
                near = grid[
                    links[n, 1] + 1 + _NEIGHBOURS[k, 0], links[n, 0] + 1 + _NEIGHBOURS[k, 1]
                ]
                if near:
                    added |= _add(links, near - 1, 1, chosen, covered)
    return added


@kernel
def _add(links: Array, n: int, free: int, chosen: Array, covered: Array) -> bool:
    """Choose a link if at least `free` of its two words have none yet."""
    source, target = links[n, 0], links[n, 1]
    if 2 - covered[0, source] - covered[1, target] < free:
        return False
    chosen[n] = covered[0, source] = covered[1, target] = True
    return True
