"""Word alignment of 100,000 Europarl pairs, against fast_align's two runs and atools."""

from benchmarks import corpora
from benchmarks.measure import Bench, report


def run(bench: Bench) -> None:
    compare(bench, "europarl.100k")


def compare(bench: Bench, corpus: str) -> None:
    corpora.europarl(bench)
    ours = f"mt-align-words {corpus}.fr {corpus}.en > words.links"
    bench.run("mt-align-words europarl.dev.{fr,en} > words.links")  # warms the JIT cache
    one, two = (bench.time(f"{ours} --threads {threads}") for threads in (1, 2))
    report(f"word alignment, {corpus}, two threads ({one.wall / two.wall:.2f} times as fast)", two)
    bench.require("fast_align", "atools")
    bench.run(f"paste {corpus}.fr {corpus}.en | sed 's/\t/ ||| /' > words.joined")
    peer = bench.time(
        """export OMP_NUM_THREADS=1
        fast_align -i words.joined -d -o -v > words.forward & forward=$!
        fast_align -i words.joined -d -o -v -r > words.reverse
        wait $forward
        atools -i words.forward -j words.reverse -c grow-diag-final-and > words.peer"""
    )
    report(f"word alignment, {corpus}, one thread", one, "fast_align, a core for each run", peer)
