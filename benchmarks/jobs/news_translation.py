"""Translating the news system's test set, beside release 0.1.0 with the system that it builds."""

from benchmarks.jobs.news_build import NEWS
from benchmarks.measure import Bench, Cost, report


def run(bench: Bench) -> None:
    ours, theirs = _translate(bench, "news"), _translate(bench.released(), "news-0.1.0")
    report("translate, news", ours, "release 0.1.0", theirs)


def _translate(bench: Bench, work: str) -> Cost:
    """The job `news_build` leaves both systems, and they are built here only if it has not run."""
    bench.run(f"[ -f {work}/test/score.txt ] || mt-make -s {NEWS} WORK={work} >&2")
    cost = bench.time_ours(f"mt-translate {work}/system --threads 1 < {work}/test/source.en > out")
    bench.run(f"mt-score {work}/test/reference.de < out")
    return cost
