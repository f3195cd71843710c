"""Turns at a system, and room for translated files."""

import asyncio
from types import SimpleNamespace

import pytest

from mtpipe.errors import UserError
from mtpipe.serving.turns import SharedSystem
from mtpipe.system.drafts import Request
from tests.serving.client import needs_serve


class Shouting:
    languages, engine = ("a", "b"), SimpleNamespace(callers=1, batch_bytes=4)

    def __init__(self):
        self.batches = []

    def results(self, requests):
        self.batches.append(texts := [request.segment[0] for request in requests])
        if "!" in texts:
            raise UserError("bad")
        return map(str.upper, texts)


def ask(*clients, leaving=()):
    async def together():
        system = SharedSystem(translator)
        requests = [[Request([text]) for text in own] for own in clients]
        tasks = [asyncio.create_task(system.results(own)) for own in requests]
        await asyncio.sleep(0)
        for client in leaving:
            tasks[client].cancel()
        return await asyncio.gather(*tasks, return_exceptions=True)

    translator = Shouting()
    return asyncio.run(together()), ["".join(batch) for batch in translator.batches]


def test_requests_share_a_batch_and_a_long_one_takes_turns():
    assert ask("abcde", "x", "y") == ([[*"ABCDE"], ["X"], ["Y"]], ["abxy", "cd", "e"])


def test_only_the_request_at_fault_fails():
    (first, second, third), _ = ask("a", "!", "b")
    assert (first, str(second), third) == (["A"], "bad", ["B"])


def test_a_client_that_leaves_takes_its_work_with_it():
    (_, answer), batches = ask("abcde", "x", leaving=[0])
    assert answer == ["X"] and "cd" not in batches


@needs_serve
def test_translated_files_make_room_and_expire(monkeypatch):
    from mtpipe.serving import uploads

    async def keep():
        downloads = uploads.Downloads()
        first, second, third = (downloads.keep("a.txt", data) for data in (b"1111", b"22", b"33"))
        assert [downloads.get(token).data for token in (second, third)] == [b"22", b"33"]
        with pytest.raises(UserError):
            downloads.get(first)
        await asyncio.sleep(0.02)
        with pytest.raises(UserError):
            downloads.get(third)

    monkeypatch.setattr(uploads, "KEPT_BYTES", 6)
    monkeypatch.setattr(uploads, "KEPT_SECONDS", 0.01)
    asyncio.run(keep())
