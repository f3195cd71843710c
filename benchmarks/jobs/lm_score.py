"""Scoring 250,000 Europarl lines with a 5-gram model of 300,000 others, in each binary format."""

import time
from collections.abc import Callable
from importlib.util import find_spec

from benchmarks import corpora
from benchmarks.measure import Bench, report
from mtpipe import LanguageModel

# Each of our files, and the one that KenLM's query is given beside it.
PAIRS = {"probing": "probing", "compact": "trie", "trie": "trie"}


def run(bench: Bench) -> None:
    bench.require("build_binary", "query")
    corpora.europarl(bench)
    bench.prepare(
        "lm_score",
        """head -n 300000 europarl.all.en | mt-lm train -o 5 > lm_score.arpa
           tail -n 250000 europarl.all.en > lm_score.text
           build_binary -S 1G -q 8 -b 8 -a 22 trie lm_score.arpa lm_score.trie
           mt-lm compile lm_score.arpa lm_score.probing; rm lm_score.arpa""",
    )
    bench.run("mt-lm compile --compact lm_score.probing lm_score.compact")
    peers = {
        kind: bench.time(f"query -v sentence lm_score.{kind} < lm_score.text > lm_score.out")
        for kind in set(PAIRS.values())
    }
    for kind, peer in PAIRS.items():
        ours = bench.time_ours(
            f"mt-lm score --threads 1 lm_score.{kind} lm_score.text > lm_score.out"
        )
        report(f"mt-lm score, {kind}", ours, f"query, {peer}", peers[peer])
        print(f"  {_size(bench, kind):.1f} MB; perplexity {_perplexity(bench):.2f}")
    if find_spec("kenlm"):
        _compare_calls(bench)


def _size(bench: Bench, kind: str) -> float:
    return (bench.work / f"lm_score.{kind}").stat().st_size / 1e6


def _perplexity(bench: Bench) -> float:
    text = (bench.work / "lm_score.text").read_bytes()
    total = sum(map(float, (bench.work / "lm_score.out").read_bytes().split()))
    return 10 ** (-total / (len(text.split()) + text.count(b"\n")))


def _compare_calls(bench: Bench) -> None:
    """Only the calls are timed, in a process that has opened both models."""
    import kenlm

    path, lines = (
        bench.work / "lm_score.probing",
        (bench.work / "lm_score.text").read_text().split("\n"),
    )
    ours, theirs = LanguageModel(path), kenlm.Model(str(path))
    if ours.scores(lines[:1000]).tolist() != [theirs.score(line) for line in lines[:1000]]:
        raise SystemExit("the scores are not kenlm's")
    batch = _seconds(bench, lambda: ours.scores(lines, threads=1))
    loop = _seconds(bench, lambda: [theirs.score(line) for line in lines])
    print(f"LanguageModel.scores: {batch:.2f} CPU s; kenlm: {loop:.2f}; ratio {loop / batch:.1f}")


def _seconds(bench: Bench, call: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        call()
        return time.process_time() - start

    return min(once() for _ in range(bench.repeats))
