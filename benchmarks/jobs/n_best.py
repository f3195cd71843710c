"""The cost of long n-best lists, for 100 held-out lines with the Multi30k model."""

from benchmarks import models
from benchmarks.jobs.decode import our_call
from benchmarks.measure import Bench, report


def run(bench: Bench) -> None:
    model = models.multi30k(bench)
    bench.run(f"head -n 100 {model}/input > {model}/few")
    call = f"{our_call(model, 'few')} -threads 1 > ours.out -n-best-list n-best"
    for size in (1, 1000, 10_000):
        report(f"distinct {size}-best", bench.time_ours(f"{call} {size} distinct"))
    bench.run("rm n-best")
