"""Word classes, against mkcls as train-model.perl runs it. Give mgiza's programs as --peers."""

import math
from collections import Counter
from pathlib import Path

from benchmarks import corpora, peers
from benchmarks.measure import Bench, report

TEXT = "multi30k.train.en"


def run(bench: Bench) -> None:
    bench.require("mkcls")
    corpora.multi30k(bench)
    corpora.europarl(bench)
    ours = bench.time_ours(f"mt-classes learn -n 50 {TEXT} > classes.ours")
    mkcls = bench.time_peer(peers.mkcls(TEXT))
    report("50 classes, multi30k", ours, "mkcls", mkcls)
    for name in ("classes.ours", "classes.mkcls"):
        print(f"{name}: perplexity {perplexity(bench.work / TEXT, bench.work / name):.2f}")
    for size in (50, 200, 1000):
        cost = bench.time(f"mt-classes learn -n {size} europarl.all.en > classes.ours")
        report(f"{size} classes, europarl", cost)


def perplexity(text: Path, tags: Path) -> float:
    """Of the text under its class bigram model."""
    classes = dict(line.split(b"\t") for line in tags.read_bytes().splitlines())
    words = [word for line in text.read_bytes().splitlines() for word in [*line.split(), None]]
    tagged = list(map(classes.get, words))

    def xlogx(items) -> float:
        return sum(count * math.log(count) for count in Counter(items).values())

    likelihood = xlogx(zip([None, *tagged], tagged)) - 2 * xlogx(tagged) + xlogx(words)
    return math.exp(-likelihood / len(words))
