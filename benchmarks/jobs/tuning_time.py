"""The last steps of the news build, beside release 0.1.0: tuning, then the test set and report."""

from benchmarks.jobs.news_build import NEWS
from benchmarks.measure import Bench, Cost, report


def run(bench: Bench) -> None:
    ours, theirs = _steps(bench, "news"), _steps(bench.released(), "news-0.1.0")
    for title, own, other in zip(("tuning", "test set and report"), ours, theirs):
        report(f"news, {title}", own, "release 0.1.0", other)


def _steps(bench: Bench, work: str) -> tuple[Cost, Cost]:
    make = f"mt-make -s {NEWS} WORK={work}"
    bench.run(f"test -e {work}/report.html || {make} >&2")
    tuning = bench.time_ours(f"rm {work}/model/tuned.ini; {make} tune >&2")
    bench.run(f"{make} system >&2")
    return tuning, bench.time_ours(f"rm -rf {work}/test; {make} >&2")
