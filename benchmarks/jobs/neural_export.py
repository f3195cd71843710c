"""Exported Transformers against the PyTorch search, on the model that neural_quality builds."""

import re

from benchmarks.jobs.neural_quality import build
from benchmarks.measure import Bench, report

SYSTEM = "quality/transformer/system"


def run(bench: Bench) -> None:
    build(bench, "transformer", "neural")
    bench.run(f"mt-neural export {SYSTEM}/neural multi30k.train.{{en,de}} -o shortlisted")
    torch = None
    for model in (f"{SYSTEM}/neural", f"{SYSTEM}/exported", "shortlisted"):
        cost = bench.time_ours(f"mt-neural translate --threads 1 {model} multi30k.test.en > out.de")
        bench.run("mt-score --tokenize none multi30k.test.de < out.de > score")
        bleu = re.search(r"= ([\d.]+)", (bench.work / "score").read_text())[1]
        report(f"{model}, BLEU {bleu}", cost, "PyTorch", torch)
        torch = torch or cost
