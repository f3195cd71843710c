"""Small corpora: the five languages of AmericasNLP 2021 from Spanish."""

import json
import re
from statistics import mean

from benchmarks.measure import Bench

AMERICAS = ("aym", "bzd", "cni", "hch", "shp")
VARIANTS = ("LEXICON=no", "", "METRIC=chrf")
# Wixarika is tuned on 200 lines, as the figures of release 0.1.0 were.
SHORT_DEV = """for l in es hch; do
    gzip -dc "$DATA/americasnlp/hch/dev.$l.gz" | sed -n 1,200p > hch.dev.$l
  done"""


def run(bench: Bench) -> None:
    bench.prepare("hch.dev", SHORT_DEV)
    _table(bench, {f"es-{language}": f"americasnlp/{language}" for language in AMERICAS})


def _table(bench: Bench, folders: dict[str, str]) -> None:
    print("chrF / BLEU", *folders, "Mean", "Most CPU seconds", sep=" | ")
    for variant in (own for own in VARIANTS if re.search(bench.only, own or "Default")):
        *scores, seconds = zip(*(_build(bench, *item, variant) for item in folders.items()))
        cells = (f"{a:.1f} / {b:.1f}" for a, b in zip(*scores))
        means = " / ".join(f"{mean(own):.2f}" for own in scores)
        print(variant or "Default", *cells, means, f"{max(seconds):.0f}", sep=" | ", flush=True)


def _build(bench: Bench, pair: str, folder: str, variant: str) -> tuple[float, float, float]:
    """chrF, BLEU and CPU seconds. A variant redoes only the steps that it changes."""
    (source, target), data, work = pair.split("-"), f'"$DATA/{folder}"', f"small.{pair}"
    dev = "hch.dev" if target == "hch" else f"{data}/dev"
    cost = bench.run(
        f"""mt-make -s SRC={source} TGT={target} TRAIN={data}/train DEV={dev} TEST={data}/test \
            WORK={work} {variant} score > /dev/null
          mt-score -m chrf -m bleu --json {work}/test/reference.{target} \
            < {work}/test/output.{target} > {work}.json"""
    )
    chrf, bleu = json.loads((bench.work / f"{work}.json").read_text())
    return chrf["score"], bleu["score"], cost.cpu
