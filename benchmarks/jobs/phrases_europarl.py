"""Tables for 100,000 Europarl pairs, for which Moses takes minutes."""

from benchmarks import corpora
from benchmarks.jobs.phrases import compare
from benchmarks.measure import Bench


def run(bench: Bench) -> None:
    corpora.europarl(bench)
    compare(bench, "europarl.100k", "fr", "en")
