"""mt-align-sentences beside `hunalign -realign`, on 100,000 sentences a side of Europarl."""

from benchmarks import corpora
from benchmarks.measure import Bench, report

SENTENCES = 100_000
DROPPED = {"fr": 53, "en": 59}  # every so many lines


def run(bench: Bench) -> None:
    bench.require("hunalign")
    corpora.europarl(bench)
    for language, step in DROPPED.items():
        keep = f"awk 'NR % {step} && ++kept <= {SENTENCES}'"
        bench.prepare(
            f"sentences.{language}", f"{keep} europarl.all.{language} > sentences.{language}"
        )
    bench.run("mt-align-sentences <(head sentences.fr) <(head sentences.en) > sentences.ours")
    ours = bench.time(
        "mt-align-sentences --threads 1 --format ladder sentences.{fr,en} > sentences.ours"
    )
    peer = bench.time("hunalign -realign /dev/null sentences.{fr,en} > sentences.peer")
    report(f"{SENTENCES:,} sentences a side", ours, "hunalign -realign", peer)
    found = (_recall(bench, name) for name in ("ours", "peer"))
    print("true pairs found: {:.3f}; hunalign: {:.3f}".format(*found))


def _recall(bench: Bench, name: str) -> float:
    source, target = (
        [line for line in range(1, 2 * SENTENCES) if line % step][:SENTENCES]
        for step in DROPPED.values()
    )
    ladder = (bench.work / f"sentences.{name}").read_text().splitlines()
    rungs = [tuple(map(int, line.split()[:2])) for line in ladder]
    single = [(i, j) for (i, j), end in zip(rungs, rungs[1:]) if end == (i + 1, j + 1)]
    return sum(source[i] == target[j] for i, j in single) / len(set(source) & set(target))
