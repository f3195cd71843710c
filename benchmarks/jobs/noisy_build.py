"""Test BLEU of systems from a noisy corpus, with and without `DROP=noisy`, and from its clean part.

Two fifths of the corpus are noise. The clean corpus has the good pairs, and those with mojibake as
they were before it. It is tuned, and the others use its weights, so that tuning adds no chance.
"""

from benchmarks import noise
from benchmarks.jobs.quality import bleu
from benchmarks.measure import Bench

LANGUAGES = ("de", "en")
SETS = 'SRC=de TGT=en DEV="$DATA/multi30k/raw/val" TEST="$DATA/multi30k/raw/test_2016_flickr"'


def run(bench: Bench) -> None:
    rows = noise.corpus(bench, "multi30k/raw/train", LANGUAGES, "dirty", 0.4)
    clean = [original for kind, _, original in rows if kind in (noise.GOOD, noise.MOJIBAKE)]
    noise.write(bench, "sound", LANGUAGES, clean)
    builds = {"clean": "TRAIN=sound", "noisy": "TRAIN=dirty", "cleaned": "TRAIN=dirty DROP=noisy"}
    for name, settings in builds.items():
        print(
            f"{name}: BLEU {bleu(bench, f'noise-{name}', f'{SETS} {settings} score')}", flush=True
        )
