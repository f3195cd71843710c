"""An exported Transformer against the PyTorch search, on the model that neural_quality builds."""

import re

from benchmarks.jobs.neural_quality import build
from benchmarks.measure import Bench, report

SYSTEM = "quality/transformer/system"


def run(bench: Bench) -> None:
    build(bench, "transformer", "neural")
    costs = []
    for model in ("exported", "neural"):
        translate = f"mt-neural translate --threads 1 {SYSTEM}/{model} multi30k.test.en"
        costs.append(bench.time_ours(f"{translate} > {model}.de"))
        bench.run(f"mt-score --tokenize none multi30k.test.de < {model}.de > score")
        print(model, re.search(r"= [\d.]+", (bench.work / "score").read_text())[0], "BLEU")
    report("exported", costs[0], "PyTorch", costs[1])
