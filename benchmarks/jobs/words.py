"""Word alignment of 100,000 Europarl pairs, against fast_align's two runs and atools."""

from benchmarks import corpora, peers
from benchmarks.measure import Bench, report


def run(bench: Bench) -> None:
    compare(bench, "europarl.100k")


def compare(bench: Bench, corpus: str) -> None:
    corpora.europarl(bench)
    ours = f"mt-align-words {corpus}.fr {corpus}.en > words.links"
    bench.run("mt-align-words europarl.dev.{fr,en} > words.links")  # warms the JIT cache
    one, two = (bench.time(f"{ours} --threads {threads}") for threads in (1, 2))
    report(f"word alignment, {corpus}, two threads ({one.wall / two.wall:.2f} times as fast)", two)
    peer = bench.time_peer(peers.fast_align(f"{corpus}.fr", f"{corpus}.en"))
    report(f"word alignment, {corpus}, one thread", one, "fast_align, a core for each run", peer)
