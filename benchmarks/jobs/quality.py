"""Test BLEU of the default recipe: untuned, and as the mean of three tuning seeds."""

import re
import statistics

from benchmarks import corpora
from benchmarks.measure import Bench

TASKS = {
    "multi30k.de-en": "SRC=de TGT=en TRAIN=multi30k.train DEV=multi30k.dev TEST=multi30k.test",
    "multi30k.en-cs": "SRC=en TGT=cs TRAIN=multi30k.train DEV=multi30k.dev TEST=multi30k.test",
    "europarl.fr-en": "SRC=fr TGT=en TRAIN=europarl.100k DEV=europarl.dev TEST=europarl.test",
}
SEEDS = (1, 2, 3)


def run(bench: Bench) -> None:
    corpora.multi30k(bench)
    corpora.europarl(bench)
    for task, settings in TASKS.items():
        settings += " PREPARE=none"
        untuned = bleu(bench, task, f"{settings} TUNE=no")
        scores = [bleu(bench, task, f"{settings} SEED={seed}") for seed in SEEDS]
        mean, deviation = statistics.mean(scores), statistics.stdev(scores)
        print(f"{task}: {mean:.2f}, deviation {deviation:.2f}, {scores}; untuned {untuned}")


def bleu(bench: Bench, task: str, settings: str) -> float:
    bench.run(f"mt-make -s {settings} WORK=quality/{task} >&2")
    score = (bench.work / "quality" / task / "test" / "score.txt").read_text()
    return float(re.search(r" = ([\d.]+)", score)[1])
