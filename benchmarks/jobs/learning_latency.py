"""Single calls in a running process: completing a prefix, and learning beside 100,000 lessons.

The lessons are German and English from four corpora, some of them tokenised.
"""

import random
import time
from collections.abc import Callable, Iterable

import numpy as np

import mtpipe
from benchmarks.jobs.learning import untaught
from benchmarks.measure import Bench, report, use_one_core
from mtpipe.files import TextFile, parallel_lines

LESSONS, CALLS = 100_000, 150
CORPORA = "multi30k/raw/train bible/verses europarl-de-en/train mixed-de-en/train"


def run(bench: Bench) -> None:
    use_one_core()
    bench.prepare(
        "many-lessons",
        f"""{untaught(bench, "many")}
        for c in {CORPORA}; do
          paste <(gzip -dc "$DATA/$c.en.gz") <(gzip -dc "$DATA/$c.de.gz")
        done | awk -F '\\t' 'NF == 2 && !seen[$1]++ && n++ < {LESSONS + 100}' > many.tsv
        cut -f 1 many.tsv > many.en; cut -f 2 many.tsv > many.de; mt-learn many many""",
    )
    bench.run(f"{untaught(bench, 'few')}; rm -rf more; cp -r many more")
    files = (TextFile(bench.data / f"wmt-news/newstest2014.de-en.{x}.gz") for x in ("en", "de"))
    pairs, rng = list(parallel_lines(*files))[::20][:CALLS], random.Random(1)
    typed = [(source, target[: rng.randrange(len(target))]) for source, target in pairs]
    for name in ("few", "more"):
        _time_calls(mtpipe.load(bench.work / name), pairs, typed)
    report("start and translate one line", bench.time_ours("echo A dog. | mt-translate more > out"))


def _time_calls(system: mtpipe.Translator, pairs: list, typed: list) -> None:
    print(f"with {len(system.lessons()):,} lessons")
    _time("complete a prefix", lambda pair: system.complete(*pair), typed)
    _time("translate a sentence", lambda pair: system.translate(pair[:1]), pairs)
    _time("learn a pair", lambda pair: system.learn([pair]), pairs)


def _time(name: str, call: Callable, arguments: Iterable[tuple[str, ...]]) -> None:
    """The first call loads code, and does not count."""
    call(("The first call loads code.", "Der erste Aufruf lädt"))
    times = []
    for own in arguments:
        start = time.perf_counter(), time.process_time()
        call(own)
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    for clock, own in zip(("wall", "CPU"), 1000 * np.array(times).T):
        median, high, most = np.percentile(own, (50, 95, 100))
        print(f"  {name}, {clock}: median {median:.1f} ms, 95% {high:.1f}, most {most:.0f}")
