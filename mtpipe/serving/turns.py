"""Sharing a system among requests.

Whatever arrives while the system is busy is translated as one batch, which costs much less than a
call for each. A lone request waits for nothing. A long one goes in pieces, between the others.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple, TypeVar

from mtpipe.system.drafts import Request
from mtpipe.system.translator import Result, Translator, in_batches

R = TypeVar("R")


class Turn(NamedTuple):
    requests: list[Request]
    answer: asyncio.Future[list[Result]]


class SharedSystem:
    """Only for the event loop's thread."""

    def __init__(self, translator: Translator) -> None:
        self.translator, self.languages = translator, translator.languages
        self._callers = translator.engine.callers
        self._pool = ThreadPoolExecutor(self._callers)  # each caller costs a decoder's memory
        self._waiting = deque[Turn]()
        self._workers: set[asyncio.Task[None]] = set()

    async def call(self, function: Callable[..., R], *arguments: object) -> R:
        return await asyncio.get_running_loop().run_in_executor(self._pool, function, *arguments)

    async def results(self, requests: Iterable[Request]) -> list[Result]:
        results: list[Result] = []
        pieces = in_batches(requests, self.translator.engine.batch_bytes)
        while answers := list(map(self._queue, islice(pieces, self._callers))):
            for own in await asyncio.gather(*answers):
                results += own
        return results

    def _queue(self, requests: list[Request]) -> asyncio.Future[list[Result]]:
        turn = Turn(requests, asyncio.get_running_loop().create_future())
        self._waiting.append(turn)
        self._workers = {worker for worker in self._workers if not worker.done()}
        if len(self._workers) < self._callers:
            self._workers.add(asyncio.create_task(self._work()))
        return turn.answer

    async def _work(self) -> None:
        while self._waiting:
            turns = [turn for turn in self._waiting if not turn.answer.cancelled()]
            self._waiting.clear()
            await self._answer(turns)

    async def _answer(self, turns: list[Turn]) -> None:
        requests = [request for turn in turns for request in turn.requests]
        try:
            results = iter(await self.call(lambda: list(self.translator.results(requests))))
        except Exception as error:
            for turn in turns:  # one by one, so that only the request at fault fails
                if len(turns) > 1:
                    await self._answer([turn])
                elif not turn.answer.cancelled():
                    turn.answer.set_exception(error)
            return
        for turn in turns:
            own = list(islice(results, len(turn.requests)))
            if not turn.answer.cancelled():  # as it is once its client has gone
                turn.answer.set_result(own)
