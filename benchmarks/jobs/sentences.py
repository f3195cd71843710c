"""mt-align-sentences beside `hunalign -realign`, on Europarl with some lines dropped."""

from benchmarks import corpora, peers
from benchmarks.measure import Bench, report

SIZES = 10_000, 100_000  # sentences a side
DROPPED = {"fr": 53, "en": 59}  # every so many lines
PATIENCE = 60  # seconds; hunalign can take far longer once it has lost its way


def run(bench: Bench) -> None:
    bench.require("hunalign")
    corpora.europarl(bench)
    for size in SIZES:
        _compare(bench, size)


def _compare(bench: Bench, size: int) -> None:
    for language, step in DROPPED.items():
        keep = f"awk 'NR % {step} && ++kept <= {size}'"
        bench.run(f"{keep} europarl.all.{language} > sentences.{language}")
    bench.run("mt-align-sentences <(head sentences.fr) <(head sentences.en) > sentences.ours")
    ours = bench.time(
        "mt-align-sentences --threads 1 --format ladder sentences.{fr,en} > sentences.ours"
    )
    print(f"true pairs found: {_recall(bench, 'ours', size):.3f}", flush=True)
    call = peers.hunalign("sentences.fr", "sentences.en").script
    peer = bench.time(f"timeout {PATIENCE} {call} || {{ test $? = 124; : > sentences.peer; }}")
    report(f"{size:,} sentences a side", ours, "hunalign -realign", peer)
    if (bench.work / "sentences.peer").stat().st_size:
        print(f"true pairs found by hunalign: {_recall(bench, 'peer', size):.3f}")
    else:
        print(f"hunalign was stopped after {PATIENCE} s, so the ratio is a lower bound")


def _recall(bench: Bench, name: str, size: int) -> float:
    source, target = (
        [line for line in range(1, 2 * size) if line % step][:size] for step in DROPPED.values()
    )
    ladder = (bench.work / f"sentences.{name}").read_text().splitlines()
    rungs = [tuple(map(int, line.split()[:2])) for line in ladder]
    single = [(i, j) for (i, j), end in zip(rungs, rungs[1:]) if end == (i + 1, j + 1)]
    return sum(source[i] == target[j] for i, j in single) / len(set(source) & set(target))
