"""Precision, recall and alignment error rate against gold links (Och and Ney 2003)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mtpipe.files import Block, TextFile
from mtpipe.formats.links import check_range, parse_gold
from mtpipe.ragged import Ragged, concatenate
from mtpipe.wordalign.linked import LinkedCorpus, link_rows

Link = tuple[int, ...]


class Accuracy(NamedTuple):
    """Each is between 0 and 1."""

    precision: float
    recall: float
    aer: float


def accuracy(
    links: Iterable[Link], sure: Iterable[Link], possible: Iterable[Link] = ()
) -> Accuracy:
    """Links are tuples such as (line, source, target). Sure links count as possible too."""
    links, sure = set(links), set(sure)
    right, recalled = len(links & sure.union(possible)), len(links & sure)
    return Accuracy(
        right / max(len(links), 1),
        recalled / max(len(sure), 1),
        1 - (right + recalled) / max(len(links) + len(sure), 1),
    )


def score_links(
    corpus: LinkedCorpus, gold: TextFile, base: int, first_line: int | None
) -> Accuracy:
    """The gold file covers the whole corpus, or else a run of its lines from `first_line`."""
    block = Block(b"".join(block.data for block in gold.blocks()), 1)
    expected, sure = parse_gold(gold, block)
    if not sure.any():
        raise gold.error("holds no sure links; write them as i-j")
    start, lines, parts = first_line or 1, 0, []
    for part in corpus:
        numbers = part.first_line + np.arange(part.links.rows)
        rows = np.flatnonzero((numbers >= start) & (numbers < start + expected.rows))
        parts.append([side.take(rows) for side in (part.source, part.target, part.links)])
        lines += part.links.rows
    if lines < start - 1 + expected.rows or (first_line is None and lines > expected.rows):
        raise gold.error(
            f"has {expected.rows} lines, but {corpus.files[2]} has {lines}; "
            "if it covers a part, say where that starts with --first-line"
        )
    source, target, links = map(concatenate, zip(*parts))
    check_range(gold, block, expected, source.lengths(), target.lengths(), base)
    possible = _as_tuples(expected, base)
    return accuracy(_as_tuples(links, 0), (link for link, s in zip(possible, sure) if s), possible)


def _as_tuples(links: Ragged, base: int) -> list[Link]:
    return list(zip(link_rows(links).tolist(), *(links.values - base).T.tolist()))
