"""Two decoding threads against one on a long input, where start-up counts for little."""

from benchmarks import models
from benchmarks.jobs.decode import our_call
from benchmarks.measure import Bench, report


def run(bench: Bench) -> None:
    model = models.europarl(bench)
    bench.run(f"tail -n 15000 europarl.all.fr > {model}/long; {our_call(model)} > ours.out")
    one, two = (bench.time(f"{our_call(model, 'long')} -threads {n} > {n}.out") for n in (1, 2))
    bench.run("cmp 1.out 2.out")
    report(f"decode 15,000 lines, two threads ({one.wall / two.wall:.2f} times as fast)", two)
