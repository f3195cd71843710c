"""A whole tuned Multi30k system, against Moses with mgiza and MERT.

Give Moses's bin and scripts/training, and a folder with mgiza's programs and its
merge_alignment.py, as --peers. Moses tunes and tests with cube pruning, its faster search.
"""

from benchmarks import corpora
from benchmarks.measure import Bench, report

OURS = """rm -rf build; mt-make SRC=de TGT=en PREPARE=none RECIPE=moses WORK=build \
  TRAIN=multi30k.train DEV=multi30k.dev TEST=multi30k.test score >&2"""
MOSES = """rm -rf build-moses; mkdir build-moses; cd build-moses
  bin=$(dirname "$(which moses)") cube="-search-algorithm 1 -cube-pruning-pop-limit 400"
  lmplz -o 5 -S 1G < ../multi30k.train.en > lm.arpa; build_binary lm.arpa lm.bin
  train-model.perl -root-dir . -corpus ../multi30k.train -f de -e en -cores 1 \
    -mgiza -mgiza-cpus 2 -external-bin-dir "$(dirname "$(which mgiza)")" \
    -alignment grow-diag-final-and -reordering msd-bidirectional-fe -lm "0:5:$PWD/lm.bin:8" >&2
  mert-moses.pl "$PWD"/../multi30k.dev.{de,en} "$bin/moses" model/moses.ini --mertdir "$bin" \
    --decoder-flags "-threads 2 -v 0 $cube" --predictable-seeds >&2
  moses -f mert-work/moses.ini -threads 2 -v 0 $cube < ../multi30k.test.de > output.en"""


def run(bench: Bench) -> None:
    bench.require("moses", "train-model.perl", "mert-moses.pl", "mgiza", "lmplz")
    corpora.multi30k(bench)
    report("build, multi30k", bench.time_ours(OURS), "Moses", bench.time(MOSES))
    for output in ("build/test/output.en", "build-moses/output.en"):
        bench.run(f"echo {output}; mt-score --tokenize none multi30k.test.en < {output}")
