"""Raw text in other scripts, with no settings: TICO-19, and Japanese without its spaces."""

from benchmarks.measure import Bench

LANGUAGES = ("ar", "hi", "km", "ru", "sw", "ta", "ti", "zh")
TANAKA = """for part in train dev test; do
    for l in ja en; do gzip -dc "$DATA/tanaka-ja-en/$part.$l.gz" > segmented.$part.$l; done
    tr -d ' ' < segmented.$part.ja > unspaced.$part.ja; cp segmented.$part.en unspaced.$part.en
  done"""


def run(bench: Bench) -> None:
    for language in LANGUAGES:
        for source, target in ((language, "en"), ("en", language)):
            _build(bench, source, target, f'"$DATA/tico19/{language}/"', f"tico.{source}-{target}")
    bench.prepare("tanaka", TANAKA)
    _build(bench, "ja", "en", "segmented.", "tanaka.segmented", "PREPARE=none")
    _build(bench, "ja", "en", "unspaced.", "tanaka.unspaced")
    print("The same, in lower case and tokenised as its references are", flush=True)
    bench.run(
        """mt-tokenize -l en --lowercase --no-escape tanaka.unspaced/test/output.en \
          | mt-score --tokenize none unspaced.test.en"""
    )


def _build(bench: Bench, source: str, target: str, prefix: str, work: str, more: str = "") -> None:
    corpora = f"TRAIN={prefix}train DEV={prefix}dev TEST={prefix}test"
    print(work, flush=True)
    bench.run(f"mt-make -s SRC={source} TGT={target} {corpora} {more} WORK={work} score")
