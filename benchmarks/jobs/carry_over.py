"""The default recipe against the plain one on raw news text."""

from benchmarks.jobs.quality import bleu
from benchmarks.measure import Bench


def run(bench: Bench) -> None:
    for source in ("de", "cs"):
        news = f'"$DATA/wmt-news/newstest%d.{source}-en"'
        settings = f'SRC={source} TGT=en TRAIN="$DATA/mixed-{source}-en/train"'
        settings += f" DEV={news % 2013} TEST={news % 2014}"
        for variant in ("RECIPE=moses", "TUNE=no", "RECIPE=default"):
            score = bleu(bench, f"news.{source}-en", f"{settings} {variant}")
            print(f"news {source}-en, {variant}: {score}")
