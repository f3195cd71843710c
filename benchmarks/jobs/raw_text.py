"""mt-translate on raw text, beside mt-decode on the same text prepared, with the same system.

The `moses` recipe decodes fastest, so the work round the decoder weighs most there.
"""

from benchmarks.measure import Bench, report

TEXT = """for part in train val test_2016_flickr; do for l in de en; do
    gzip -dc "$DATA/multi30k/raw/$part.$l.gz" > raw.$part.$l; done; done
  cat raw.{val,test_2016_flickr}.de <(head -n 2986 raw.train.de) > raw.input"""
RECIPES = {"default": "", "moses": "RECIPE=moses"}


def run(bench: Bench) -> None:
    bench.prepare("raw", TEXT)
    for recipe, setting in RECIPES.items():
        work = f"raw-{recipe}"
        bench.prepare(
            work,
            f"""mt-make -s SRC=de TGT=en TRAIN=raw.train TEST=raw.val TUNE=no {setting} \
              WORK={work} system >&2
            mt-tokenize -l de --plain-apostrophes raw.input \
              | mt-truecase apply {work}/system/truecase.de > {work}/input""",
        )
        decode = bench.time_ours(
            f"mt-decode -f {work}/system/moses.ini -threads 1 < {work}/input > raw.decoded"
        )
        raw = bench.time_ours(f"mt-translate {work}/system --threads 1 < raw.input > raw.output")
        share = f"{decode.cpu / raw.cpu:.0%} of its throughput"
        report(f"mt-translate, {recipe} recipe ({share})", raw, "mt-decode", decode)
