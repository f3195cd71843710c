"""Word alignment of all of Europarl, for which fast_align takes minutes."""

from benchmarks.jobs.words import compare
from benchmarks.measure import Bench


def run(bench: Bench) -> None:
    compare(bench, "europarl.all")
