"""t5-small in a system, against CTranslate2 alone and against transformers' generate."""

import re
from pathlib import Path

from benchmarks.measure import Bench, report, use_one_core

PLAIN = f"python {Path(__file__).parents[1] / 'plain_transformers.py'}"
BUILD = "mt-make RECIPE=pretrained BASE=google-t5/t5-small SRC=en TGT=de"
EVERY = 40  # lines of newstest2014, of which one is taken


def prepare(bench: Bench) -> None:
    bench.prepare(
        "t5",
        f"""{BUILD} WORK=t5 system >&2; for l in en de; do
              gzip -dc "$DATA/wmt-news/newstest2014.de-en.$l.gz" | awk 'NR % {EVERY} == 0' > t5.$l
            done""",
    )


def run(bench: Bench) -> None:
    use_one_core()
    prepare(bench)

    def measured(command: str):
        cost = bench.time(f"{command} < t5.en > t5.out")
        bench.run("mt-score t5.de < t5.out > score")
        return cost, re.search(r"= ([\d.]+)", (bench.work / "score").read_text())[1]

    ours, bleu = measured("mt-translate t5/system")
    for name, call in {
        "CTranslate2": "ctranslate2 t5/system/network",
        "generate": "generate",
    }.items():
        cost, theirs = measured(f"{PLAIN} {call}")
        report(f"mt-translate, BLEU {bleu}", ours, f"{name}, BLEU {theirs}", cost)
