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


def ordered_map(
    function: Callable[[T], R],
    items: Iterable[T],
    workers: int,
    make_pool: Callable[[int], Executor] = ThreadPoolExecutor,
) -> Iterator[R]:
    """Like `map`, reading only a few items ahead.

    Items are drawn in a thread of their own, so results come out while the input is waiting.
    """
    if workers == 1:
        yield from map(function, items)
        return
    pool = make_pool(workers)
    futures: queue.Queue[Future[R] | Exception | None] = queue.Queue(2 * workers)

    def feed() -> None:
        try:
            for item in items:
                futures.put(pool.submit(function, item))
            futures.put(None)
        except Exception as error:
            futures.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (future := futures.get()) is not None:
            if isinstance(future, Exception):
                raise future
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
