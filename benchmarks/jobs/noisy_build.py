"""Test BLEU of systems from a noisy corpus, with and without `DROP=noisy`, and from its clean part.

Two fifths of the corpus are noise. The clean corpus has the good pairs, and those with mojibake as
they were before it. Tuning adds chance, so each system is also scored with the initial weights.
"""

from benchmarks import noise
from benchmarks.jobs.quality import bleu
from benchmarks.measure import Bench, use_one_core

LANGUAGES = ("de", "en")
SETS = 'SRC=de TGT=en DEV="$DATA/multi30k/raw/val" TEST="$DATA/multi30k/raw/test_2016_flickr"'


def run(bench: Bench) -> None:
    use_one_core()
    rows = noise.corpus(bench, "multi30k/raw/train", LANGUAGES, "dirty", 0.4)
    clean = [original for kind, _, original in rows if kind in (noise.GOOD, noise.MOJIBAKE)]
    noise.write(bench, "sound", LANGUAGES, clean)
    builds = {"clean": "TRAIN=sound", "noisy": "TRAIN=dirty", "cleaned": "TRAIN=dirty DROP=noisy"}
    for name, settings in builds.items():
        untuned, tuned = (
            bleu(bench, f"noise-{name}", f"{SETS} {settings} TUNE={tune} score")
            for tune in ("no", "yes")
        )
        print(f"{name}: BLEU {tuned}; untuned {untuned}", flush=True)
