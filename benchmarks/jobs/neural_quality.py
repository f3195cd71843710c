"""Test BLEU of the neural recipes on Multi30k. It takes over an hour, and resumes if stopped."""

import csv

from benchmarks import corpora
from benchmarks.jobs.quality import bleu
from benchmarks.measure import Bench

DATA = "TRAIN=multi30k.train DEV=multi30k.dev TEST=multi30k.test PREPARE=none THREADS=1"
EN_DE = "SRC=en TGT=de RECIPE=neural"
TASKS = {
    "transformer": f"{EN_DE} NEURAL_FLAGS='--updates 16000'",
    "gru": f"{EN_DE} ARCHITECTURE=gru NEURAL_FLAGS='--updates 4000'",
    "gru-plain": f"{EN_DE} ARCHITECTURE=gru NEURAL_FLAGS='--updates 4000 --no-attention --reverse'",
    "hybrid": "SRC=de TGT=en RECIPE=hybrid NEURAL_FLAGS='--updates 10000'",
}


def run(bench: Bench) -> None:
    for task in TASKS:
        score = build(bench, task)
        with open(bench.work / "quality" / task / "model/neural/progress.tsv") as progress:
            *_, last = csv.DictReader(progress, delimiter="\t")
        print(
            f"{task}: {score:.2f} after {float(last['cpu_seconds']) / 60:.1f} CPU min of training"
        )


def build(bench: Bench, task: str) -> float:
    corpora.multi30k(bench)
    return bleu(bench, task, f"{DATA} {TASKS[task]}")
