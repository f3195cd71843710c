"""What makes the text filters fast: remembering words, and a process for each core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from itertools import chain
from typing import Any, TypeVar

from mtpipe.files import BLOCK_BYTES, Block, TextFile
from mtpipe.parallel import map_in_pool
from mtpipe.progress import progress

K = TypeVar("K")
V = TypeVar("V")

Filter = Callable[[bytes], bytes]  # LF-terminated UTF-8 lines to as many lines

# Control characters other than white space. Filters delete them, as Moses does, and so can use
# them as marks of their own.
CONTROLS = bytes([*range(9), *range(14, 28)])


class Memo(dict[K, V]):
    """`memo[key]` is `function(key)`. A hit costs half of what it does in functools.lru_cache."""

    most_entries = 1 << 20  # a server lowers this, since it meets new words for ever

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= self.most_entries:
            self.clear()
        value = self[key] = self._function(key)
        return value


def read_all(files: Iterable[TextFile]) -> Iterator[Block]:
    for file in files:
        yield from progress(file.blocks(BLOCK_BYTES // 4), str(file), "blocks")


def filtered(function: Filter, files: Iterable[TextFile], processes: int) -> Iterator[bytes]:
    """Filter files in order. The start is done here, so that a short input starts no processes."""
    blocks = (block.data for block in read_all(files))
    done = 0
    for data in blocks:
        if processes > 1 and done > 2 * BLOCK_BYTES:
            yield from in_processes(function, chain([data], blocks), processes)
            return
        yield function(data)
        done += len(data)


def in_processes(
    function: Callable[[bytes], V], blocks: Iterable[bytes], processes: int
) -> Iterator[V]:
    """Like `map`, but never in this process."""
    pool = _forked_pool(function, processes)
    yield from map_in_pool(pool, _call_in_worker, blocks, 2 * processes)


def _forked_pool(function: Callable[[bytes], Any], processes: int) -> Executor:
    """Forked workers inherit the imports and the memos."""
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(processes, context, _start_worker, (function,))
    pool.submit(int).result()  # forks now, while this is the only thread
    return pool


_worker_function: Callable[[bytes], Any]


def _start_worker(function: Callable[[bytes], Any]) -> None:
    global _worker_function
    _worker_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call_in_worker(data: bytes) -> Any:
    return _worker_function(data)
