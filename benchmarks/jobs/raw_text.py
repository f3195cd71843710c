"""mt-translate on raw text, beside mt-decode on the same text prepared, with the news system."""

from benchmarks.jobs.news_build import NEWS
from benchmarks.measure import Bench, report

TEXT = """gzip -dc "$DATA"/wmt-news/newstest201{3,4}.de-en.en.gz > raw.input
  mt-tokenize -l en --normalize raw.input \
    | mt-truecase apply news/system/truecase.en > raw.tokens"""


def run(bench: Bench) -> None:
    bench.run(f"[ -f news/test/score.txt ] || mt-make -s {NEWS} WORK=news >&2")
    bench.run(TEXT)
    decode = bench.time_ours("mt-decode -f news/system/moses.ini -threads 1 < raw.tokens > out")
    raw = bench.time_ours("mt-translate news/system --threads 1 < raw.input > out")
    report(f"mt-translate ({decode.cpu / raw.cpu:.0%} of its throughput)", raw, "mt-decode", decode)
