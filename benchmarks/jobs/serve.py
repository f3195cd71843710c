"""mt-serve on 127.0.0.1 with the news system, beside the Python call. Both have one thread."""

import asyncio
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import mtpipe
from benchmarks.jobs.news_build import NEWS
from benchmarks.measure import Bench

CLIENTS, WARM_UP, SINGLE, TOGETHER = 16, 200, 400, 2000  # the last three count sentences
COMPLETED, REQUESTS, READINGS = 200, 100_000, 5


def run(bench: Bench) -> None:
    bench.run(f"[ -f news/test/score.txt ] || mt-make -s {NEWS} WORK=news >&2")
    lines = (bench.work / "news/test/source.en").read_text("utf-8").splitlines()
    system = mtpipe.load(bench.work / "news/system", threads=1)
    with _server(bench.work / "news/system") as (process, port):
        # Each side sees each sentence once, so that their caches are equally warm.
        assert _ask(port, lines[:WARM_UP], 1) == system.translate(lines[:WARM_UP], split=True)
        asyncio.run(_latency(system, port, lines[WARM_UP:][:SINGLE]))
        _throughput(system, port, lines[WARM_UP + SINGLE :][:TOGETHER])
        references = (bench.work / "news/test/reference.de").read_text("utf-8").splitlines()
        asyncio.run(_completion(port, list(zip(lines, references))[-COMPLETED:]))
        _memory(process, port, " ".join(lines).split())


@contextmanager
def _server(folder: Path) -> Iterator[tuple[int, int]]:
    call = [sys.executable, "-m", "mtpipe", "mt-serve", folder, "--port=0", "--threads=1", "-q"]
    with subprocess.Popen(call, stdout=subprocess.PIPE) as process:
        try:
            yield process.pid, int(process.stdout.readline().rpartition(b":")[2])
        finally:
            process.terminate()


async def _translate(connection: tuple, text: str, prefix: str = "") -> str:
    """By hand, so that the clients take little of the machine."""
    reader, writer = connection
    body = json.dumps({"q": text, "source": "en", "target": "de", "prefix": prefix}).encode()
    head = b"POST /%s HTTP/1.1\r\n" % (b"complete" if prefix else b"translate")
    head += b"Host: 127.0.0.1\r\nContent-Type: application/json\r\n"
    writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
    size = (await reader.readuntil(b"\r\n\r\n")).partition(b"Content-Length: ")[2].split()[0]
    return json.loads(await reader.readexactly(int(size)))["translatedText"]


def _ask(port: int, texts: Iterable[str], clients: int) -> list[str]:
    """Each client sends one text, and waits for its answer before it sends another."""
    waiting, answers = enumerate(texts), {}

    async def client() -> None:
        connection = await asyncio.open_connection("127.0.0.1", port)
        for number, text in waiting:
            answers[number] = await _translate(connection, text)
        connection[1].close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(together())
    return [answers[number] for number in range(len(answers))]


async def _latency(system: "mtpipe.Translator", port: int, lines: list[str]) -> None:
    connection, calls, extras = await asyncio.open_connection("127.0.0.1", port), [], []
    for line in lines:
        start = time.perf_counter()
        system.translate([line], split=True)
        middle = time.perf_counter()
        await _translate(connection, line)
        calls.append(1000 * (middle - start))
        extras.append(1000 * (time.perf_counter() - middle) - calls[-1])
    connection[1].close()
    print(
        f"one sentence: the Python call takes {statistics.median(calls):.2f} ms; the server adds "
        f"{statistics.median(extras):.2f} ms (medians), {statistics.mean(extras):.2f} ms on average"
    )


def _throughput(system: "mtpipe.Translator", port: int, lines: list[str]) -> None:
    start = time.perf_counter()
    expected = system.translate(lines, split=True)
    middle = time.perf_counter()
    assert _ask(port, lines, CLIENTS) == expected
    batch, served = len(lines) / (middle - start), len(lines) / (time.perf_counter() - middle)
    print(
        f"{CLIENTS} clients: {served:.0f} sentences a second; one Python call: {batch:.0f}; "
        f"{served / batch:.0%}"
    )


async def _completion(port: int, pairs: list[tuple[str, str]]) -> None:
    """The first third of each reference has been typed."""
    connection, times = await asyncio.open_connection("127.0.0.1", port), []
    for source, reference in pairs:
        start = time.perf_counter()
        await _translate(connection, source, reference[: 1 + len(reference) // 3])
        times.append(1000 * (time.perf_counter() - start))
    connection[1].close()
    most = statistics.quantiles(times, n=20)[-1]
    print(f"a completion: {statistics.median(times):.1f} ms (median); 95% take under {most:.1f} ms")


def _memory(process: int, port: int, words: list[str]) -> None:
    """The requests are short, to keep the job short. New words show how the caches fill."""

    def resident_after(texts: Iterable[str]) -> str:
        _ask(port, texts, CLIENTS)
        status = Path(f"/proc/{process}/status").read_text()
        return f"{int(status.partition('VmRSS:')[2].split()[0]) / 1024:.0f}"

    step = REQUESTS // READINGS
    readings = [resident_after(words[:step]) for _ in range(READINGS)]
    print(f"resident MB after each {step:,} requests for known words: {', '.join(readings)}")
    new = resident_after(f"item {10**6 + n}" for n in range(step))
    print(f"and after {step:,} more, each with a new word: {new}")
