"""mt-compile against binarising the same two tables for Moses2."""

from benchmarks import models
from benchmarks.measure import Bench, report


def run(bench: Bench) -> None:
    bench.require("CreateProbingPT2")
    for model in (models.multi30k(bench), models.europarl(bench)):
        ours = bench.time_ours(f"mt-compile --threads 1 {model}/moses.ini {model}/compiled")
        peer = bench.time(models.binarise(model, "probing"))
        report(f"compile, {model}", ours, "CreateProbingPT2", peer)
