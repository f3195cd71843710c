"""What mt-translate spends on reading and writing each format, as a share of translating.

Each format holds the same sentences, once as many small files and once as one large file. They are
translated once, with the news system already loaded. Reading and writing is then all the rest of a
run, its imports and journal included, with those translations handed back at no cost.

FILES=300 in the environment makes the job a tenth of its size.
"""

import gc
import gzip
import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from re import search

from benchmarks.documents import PROSE, WRITERS
from benchmarks.jobs.news_build import NEWS
from benchmarks.measure import Bench, use_one_core
from mtpipe.documents.registry import FORMATS, TRANSLATED_FORMATS
from mtpipe.documents.segments import text_of
from mtpipe.documents.settings import FillSettings
from mtpipe.system.batch import Batch
from mtpipe.system.drafts import Request
from mtpipe.system.translator import Result, Translator

FILES = int(os.environ.get("FILES", 3000))
SENTENCES = 4  # in a small document
MESSAGES, WORDS = 10, 7  # in a small file of any other kind, and in each of those


class Replay(Translator):
    """Gives back translations that are already made."""

    known: dict[str, str]

    def results(self, requests: Iterable[Request], explain: bool = False) -> Iterator[Result]:
        for request in requests:
            known = self.known.get
            yield Result(
                [known(p, p) if isinstance(p, str) else p for p in request.segment], [], []
            )


def run(bench: Bench) -> None:
    use_one_core()
    gc.set_threshold(100_000)  # as every command does
    # Files are removed only at the end, since ext4 is slow to make new ones just after that.
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        _run(bench, Path(folder))


def _run(bench: Bench, top: Path) -> None:
    bench.run(f"[ -f news/system/system.json ] || mt-make -s {NEWS} WORK=news >&2")
    translator, replay = (kind(bench.work / "news/system") for kind in (Translator, Replay))
    translator.translate(["The model is loaded."])
    formats = [name for name in TRANSLATED_FORMATS if search(bench.only, name)]
    print("| Format | Translating, CPU s | One file, s | Share | Small files, s | Share |")
    print("|---|--:|--:|--:|--:|--:|")
    for prose in True, False:
        if names := [name for name in formats if (name in PROSE) == prose]:
            texts = _texts(bench, prose)
            start = time.process_time()
            results = list(translator.results(Request([text], True) for text in texts))
            seconds = time.process_time() - start
            replay.known = {text: text_of(result.segment) for text, result in zip(texts, results)}
            del results
        for name in names:
            costs = (
                _time(top / f"{name}{files}", replay, name, texts, files) for files in (1, FILES)
            )
            cells = " | ".join(f"{cost:.2f} | {cost / seconds:.0%}" for cost in costs)
            print(f"| {name} | {seconds:.1f} | {cells} |", flush=True)


def _texts(bench: Bench, prose: bool) -> list[str]:
    """Whole sentences of news, or runs of a few words from them, as short as a program's texts."""
    lines: dict[str, None] = {}
    for path in sorted((bench.data / "wmt-news").glob("*.en.gz")):
        lines |= dict.fromkeys(gzip.decompress(path.read_bytes()).decode().split("\n")[:-1])
    if prose:
        return list(islice([*lines, *lines], FILES * SENTENCES))
    words = [word for line in lines for word in line.split() if word.isalpha()]
    runs = (" ".join(words[at : at + WORDS]) for at in range(0, len(words), WORDS - 2))
    return [text.capitalize() for text in islice(runs, FILES * MESSAGES)]


def _time(top: Path, replay: Replay, format: str, texts: list[str], files: int) -> float:
    (folder := top / "in").mkdir(parents=True)
    size, suffix = len(texts) // files, FORMATS[format].suffixes.split()[0]
    for n in range(files):
        data = WRITERS[format](texts[n * size : (n + 1) * size])
        Path(folder, f"{n}{suffix}").write_bytes(data.encode() if isinstance(data, str) else data)
    start = time.process_time()
    options = FillSettings(columns=["text"] if format in ("csv", "tsv") else ())
    (batch := Batch(replay, options, top / "out", False)).run([folder])
    seconds = time.process_time() - start
    if batch.outcomes != {"translated": files}:
        raise SystemExit(f"{format}: {dict(batch.outcomes)}")
    return seconds
