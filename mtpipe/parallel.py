"""Work on several cores, with results in input order."""

import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
