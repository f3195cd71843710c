"""`mt-clean --noisy` on other scripts, sizes and amounts of noise, and on curated small corpora."""

from benchmarks import noise
from benchmarks.measure import Bench

CASES = {  # corpus, languages, share of noise, pairs
    "Chinese": ("tico19/zh/train", ("zh", "en"), 0.25, None),
    "Arabic": ("tico19/ar/train", ("ar", "en"), 0.25, None),
    "Tigrinya": ("tico19/ti/train", ("ti", "en"), 0.25, None),
    "1,000 Czech pairs": ("wmt-news/newstest2013.cs-en", ("cs", "en"), 0.25, 1000),
    "60% noise": ("mixed-de-en/train", ("de", "en"), 0.6, 10_000),
    "no noise": ("mixed-de-en/train", ("de", "en"), 0, 10_000),
}


def run(bench: Bench) -> None:
    for title, (stem, languages, share, size) in CASES.items():
        rows = noise.corpus(bench, stem, languages, "noisy", share, size)
        bench.run("mt-clean --noisy noisy.{} noisy.{} kept.src kept.tgt".format(*languages))
        print(f"{title}: {noise.outcome(bench, rows)}", flush=True)
    for language in ("aym", "bzd", "cni", "hch", "shp"):
        stem = bench.data / "americasnlp" / language / "train"
        size = len(noise.read(stem.with_suffix(".es.gz")))
        for option in ("--noisy", "--by-score"):
            bench.run(f'mt-clean {option} "{stem}".{{es,{language}}}.gz kept.src kept.tgt')
            print(f"{language}, {option}: keeps {len(noise.kept_pairs(bench)) / size:.1%}")
