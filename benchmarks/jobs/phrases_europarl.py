"""Tables for all of Europarl; then for 100,000 pairs of it against Moses, which takes minutes."""

from benchmarks import corpora
from benchmarks.jobs.phrases import aligned, compare
from benchmarks.measure import Bench, report


def run(bench: Bench) -> None:
    corpora.europarl(bench)
    small, whole = (aligned(bench, f"europarl.{part}", "fr", "en") for part in ("100k", "all"))
    bench.run(f"mt-phrases {small} -o phrases --significance a+e")  # warms the JIT cache
    for options in "--memory 2G", "--top 30 --significance a+e":
        cost = bench.time(f"mt-phrases {whole} -o phrases {options}")
        report(f"phrase and reordering tables, europarl.all, {options}", cost)
    compare(bench, "europarl.100k", "fr", "en")
