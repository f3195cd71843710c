"""Test BLEU of a small network on 10,000 pairs of Multi30k, without and with back-translation.

MONO is the other 19,000 target lines. Both get the same updates, which take about 8 CPU minutes.
"""

from benchmarks import corpora
from benchmarks.measure import Bench

MAKE = """mt-make -s RECIPE=neural PREPARE=none SRC=de TGT=en THREADS=1 SUBWORDS=3000 \
  TRAIN=multi30k.10k DEV=multi30k.dev TEST=multi30k.test NEURAL_FLAGS='--layers 2 \
  --batch-tokens 1024 --warm-up 400 --dropout 0.2 --checkpoint-every 250 --updates 3750' score"""


def run(bench: Bench) -> None:
    corpora.multi30k(bench)
    bench.prepare(
        "back-translation",
        """for l in de en; do head -n 10000 multi30k.train.$l > multi30k.10k.$l; done
           tail -n +10001 multi30k.train.en > multi30k.rest.en""",
    )
    bench.run(
        f"""{MAKE} WORK=network.plain >&2
        {MAKE} WORK=network.back MONO=multi30k.rest BACKTRANSLATE=yes >&2
        mt-make --compare network.plain network.back"""
    )
