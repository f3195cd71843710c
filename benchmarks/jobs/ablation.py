"""Test BLEU with each part of the default recipe left out; Europarl is cut, to be quick."""

from benchmarks import corpora
from benchmarks.jobs.quality import TASKS, bleu
from benchmarks.measure import Bench

# Those that keep the tables come first, so that less is rebuilt.
VARIANTS = (
    "RECIPE=default",
    "BACKOFF=no",
    "BILINGUAL_LM_ORDER=0",
    "TUNER=mert",
    "REORDERING=wbe",
    "SMOOTHING=none",
    "CLASSES=0",
    "RECIPE=moses",
)


def run(bench: Bench) -> None:
    corpora.multi30k(bench)
    corpora.europarl(bench)
    bench.run(
        """for l in fr en; do head -n 20000 europarl.100k.$l > europarl.20k.$l
          head -n 1000 europarl.dev.$l > europarl.1k.$l; done"""
    )
    for task, settings in TASKS.items():
        settings = (
            settings.replace("100k", "20k").replace("europarl.dev", "europarl.1k") + " PREPARE=none"
        )
        for variant in VARIANTS:
            print(f"{task}, {variant}: {bleu(bench, f'ablation.{task}', f'{settings} {variant}')}")
