"""A report on the nine German-English systems of WMT22."""

from benchmarks.measure import Bench, report

FILES = '"$DATA"/wmt22-systems/de-en/'


def run(bench: Bench) -> None:
    call = f"mt-report -s {FILES}src.de.gz -r {FILES}ref.A.en.gz {FILES}hyp.* -o report.html"
    report("mt-report, 9 systems of 1,984 lines", bench.time(call))
