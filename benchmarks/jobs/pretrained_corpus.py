"""Test BLEU of t5-small alone, and of the system that a build makes from it and a corpus."""

from benchmarks.jobs.pretrained import BUILD, prepare
from benchmarks.jobs.pretrained_adapting import gettext
from benchmarks.measure import Bench

NEWS = '"$DATA"/wmt-news/newstest{}.de-en'
EVERY = 10  # lines of newstest2014, of which one is taken


def run(bench: Bench) -> None:
    prepare(bench)
    gettext(bench)
    bench.run(
        f"""for l in en de; do
          gzip -dc {NEWS.format(2014)}.$l.gz | awk 'NR % {EVERY} == 0' > news-tenth.$l
        done"""
    )
    builds = {
        "gettext": "TRAIN=corpora/gettext/de-en.tmx",
        "t5-news": f'TRAIN="$DATA"/mixed-de-en/train DEV={NEWS.format(2013)} TEST=news-tenth '
        "NEURAL_FLAGS='--minutes 3'",
    }
    for work, settings in builds.items():
        bench.run(
            f"""{BUILD} -s THREADS=1 WORK={work} {settings} score >&2
            cat {work}/model/choice.txt {work}/test/score.txt
            echo -n 'The model as it came: '
            mt-translate t5/system < {work}/texts/test.en | mt-score {work}/texts/test.de"""
        )
