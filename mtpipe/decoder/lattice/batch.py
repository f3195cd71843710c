"""Several lattices as one graph in separate parts, so that one call to the tables serves all."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.lattice.paths import Paths, joined
from mtpipe.decoder.lattice.words import Words
from mtpipe.ragged import Array, offsets

BUDGETED_NODES = 256  # a lattice with more shares the budgets of so many among them
_ARCS = 2048  # in a batch: few enough that all their options fit in the cache


class Batch(NamedTuple):
    """As `Words`, with the nodes and texts of one lattice after those of another."""

    arcs: Paths
    texts: list[bytes]
    to_goal: Array
    firsts: Array  # each node's first arc
    budgets: Array  # for each node: how many of the paths from it are worth a look
    owners: Array  # for each node: its lattice
    origins: Array  # each lattice's first node
    lines: bytes  # each lattice's words


def batches(lattices: Iterable[Words]) -> Iterator[list[Words]]:
    batch, size = list[Words](), 0
    for words in lattices:
        batch.append(words)
        if (size := size + 1 + len(words.arcs.starts)) > _ARCS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def together(lattices: Sequence[Words], budget: int) -> Batch:
    sizes = np.array([len(words.nodes) for words in lattices])
    origins, texts = offsets(sizes), offsets([len(words.texts) for words in lattices])
    arcs = joined(
        [
            own._replace(starts=own.starts + node, ends=own.ends + node, phrases=own.phrases + text)
            for own, node, text in zip((words.arcs for words in lattices), origins, texts)
        ]
    )
    return Batch(
        arcs,
        [text for words in lattices for text in words.texts],
        np.concatenate([words.to_goal for words in lattices]),
        arcs.starts.searchsorted(np.arange(origins[-1] + 1)),
        np.repeat(budget * BUDGETED_NODES // np.maximum(sizes, BUDGETED_NODES), sizes),
        np.repeat(np.arange(len(sizes)), sizes),
        origins,
        b"".join(b" ".join(words.texts[1:]) + b"\n" for words in lattices),
    )
