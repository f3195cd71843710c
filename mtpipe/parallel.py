"""Work on several cores, with results in input order."""

import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Slurm can be set up to give a job some cores without binding it to them.
_CORE_LIMITS = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "MTPIPE_CORES")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = (os.environ.get(name, "") for name in _CORE_LIMITS)
    return min([cores or 1, *(int(limit) or 1 for limit in limits if limit.isdecimal())])


def ordered_map(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`, reading only a few items ahead.

    `map` itself would take a StopIteration from `function` for the end of the items, and so drop
    the rest in silence. In a generator, that is an error like any other.
    """
    if threads == 1:
        yield from (function(item) for item in items)
    else:
        yield from map_in_pool(ThreadPoolExecutor(threads), function, items, 2 * threads)


def map_in_pool(
    pool: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int
) -> Iterator[R]:
    """Items are drawn in a thread of their own, so results come out while the input is waiting."""
    futures: queue.SimpleQueue[Future[R] | BaseException | None] = queue.SimpleQueue()
    room = threading.Semaphore(ahead)

    def feed() -> None:
        try:
            for item in items:
                futures.put(pool.submit(function, item))
                room.acquire()
            futures.put(None)
        except BaseException as error:
            futures.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (future := futures.get()) is not None:
            room.release()
            if isinstance(future, BaseException):
                raise future
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
        room.release()  # the feeder then finds the pool closed, and ends
