"""A priority queue that is only as exact as a beam needs, and takes constant time.

Items are small numbers. They go into buckets by how far their priority is below the best.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.records import NONE
from mtpipe.jit import kernel
from mtpipe.ragged import Array

BUCKETS = 128


class BucketQueue(NamedTuple):
    heads: Array  # each bucket's first item
    links: Array  # each item's successor in its bucket


def new_queue(items: int) -> BucketQueue:
    return BucketQueue(np.empty(BUCKETS, np.int32), np.empty(items, np.int32))


@kernel
def clear(queue: BucketQueue) -> None:
    for bucket in range(BUCKETS):
        queue.heads[bucket] = NONE


@kernel
def push(queue: BucketQueue, item: int, depth: float, current: int) -> None:
    """Add an item that is `depth` buckets below the best; `current` is the one being emptied."""
    bucket = np.uint64(max(current, int(depth) if depth < BUCKETS else BUCKETS - 1))
    queue.links[np.uint64(item)] = queue.heads[bucket]
    queue.heads[bucket] = item


@kernel
def pop(queue: BucketQueue, current: int) -> tuple[int, int]:
    """The next item, or NONE, and its bucket."""
    while current < BUCKETS:
        item = queue.heads[np.uint64(current)]
        if item != NONE:
            queue.heads[np.uint64(current)] = queue.links[np.uint64(item)]
            return item, current
        current += 1
    return NONE, current
