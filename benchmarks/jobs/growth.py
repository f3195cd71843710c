"""How each step of a build grows with the corpus, whole and in shards. Needs Linux.

MEMORY is so low that all that can spill does, as it would on a far larger corpus.
"""

from benchmarks.measure import Bench, report
from benchmarks.watching import watch_build

SIZES = (25_000, 75_000, 225_000)
MAKE = "mt-make -s --quiet SRC=fr TGT=en TRAIN=growth HOLD_OUT=0 THREADS=1 MEMORY=64M"


def run(bench: Bench) -> None:
    for size in SIZES:
        bench.run(
            f"""for l in fr en; do
                  head -n {size} <(gzip -dc "$DATA/europarl-fr-en/train.$l.gz") > growth.$l
                done"""
        )
        _build(bench, f"{size} pairs", "growth-whole", "system")
        if size > SIZES[0]:
            _build(
                bench,
                f"{size} pairs in 8 shards",
                "growth-shards",
                "SHARDS=8 model/phrase-table.bin",
            )
            bench.run(
                """for file in tokenized/train.fr model/{links,phrase-table.bin}; do
                     cmp growth-{whole,shards}/$file
                   done"""
            )


def _build(bench: Bench, title: str, name: str, arguments: str) -> None:
    script = f"rm -rf {name}; {MAKE} WORK={name} {arguments}"
    report(title, watch_build(bench, script, bench.work / name))
    bench.run(f"cd {name}; du -sm .; du -sm model/*; wc -lw clean/train.*")
