"""Decoding against Moses2 with cube pruning 400 and a binarised model."""

import statistics

from benchmarks import models
from benchmarks.measure import Bench, report

CUBE = "-search-algorithm 1 -cube-pruning-pop-limit"
N_BEST = "-n-best-list n-best 100"  # distinct lists would slow Moses2 far more than us


def run(bench: Bench) -> None:
    for prepare in (models.multi30k, models.europarl):
        model = prepare(bench)
        ours, peer = our_call(model), f"{moses2_call(bench, model)} {CUBE} 400"
        one = bench.time_ours(f"{ours} -threads 1 > ours.out")
        report(f"decode, {model}", one, "Moses2", bench.time(f"{peer} > peer.out"))
        scores = mean_score(bench, "ours.out"), mean_score(bench, "peer.out")
        print("  mean model score {:.4f}; Moses2 {:.4f}".format(*scores))

        two = bench.time_ours(f"{ours} -threads 2 > two.out; cmp ours.out two.out")
        report(f"decode, {model}, two threads ({one.wall / two.wall:.2f} times as fast)", two)

        lists = bench.time_ours(f"{ours} -threads 1 {N_BEST} > ours.out")
        report(f"100-best, {model}", lists, "Moses2", bench.time(f"{peer} {N_BEST} > peer.out"))


def our_call(model: str, text: str = "input") -> str:
    return f"mt-decode -f {model}/compiled/moses.ini -i {model}/{text} -output-hypo-score"


def moses2_call(bench: Bench, model: str, text: str = "input") -> str:
    ini = models.for_moses2(bench, model)
    return f"moses2 -f {ini} -i {model}/{text} -output-hypo-score -threads 1"


def mean_score(bench: Bench, name: str) -> float:
    lines = (bench.work / name).read_bytes().splitlines()
    return statistics.fmean(float(line.split()[0]) for line in lines)
