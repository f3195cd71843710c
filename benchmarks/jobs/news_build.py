"""The whole news build, report included, and its sizes, beside release 0.1.0."""

from benchmarks.measure import Bench, Cost, report

NEWS = """SRC=en TGT=de TRAIN="$DATA/mixed-de-en/train" DEV="$DATA/wmt-news/newstest2013.de-en" \
  TEST="$DATA/wmt-news/newstest2014.de-en" """


def run(bench: Bench) -> None:
    released = bench.released()
    ours, theirs = _build(bench, "news"), _build(released, "news-0.1.0")
    report("build, news", ours, "release 0.1.0", theirs)


def _build(bench: Bench, work: str) -> Cost:
    cost = bench.time_ours(f"rm -rf {work}; mt-make -s {NEWS} WORK={work} >&2")
    bench.run(f"du -s --block-size=MB {work}/system; du -s --block-size=MB {work}")
    bench.run(f"cat {work}/test/score.txt")
    return cost
