"""What each part of the default recipe costs on Multi30k de-en, in building and in decoding."""

from benchmarks import models
from benchmarks.jobs.ablation import VARIANTS
from benchmarks.jobs.decode import CUBE, moses2_call
from benchmarks.jobs.quality import TASKS
from benchmarks.measure import Bench, report

BUILD = f"rm -rf timed; mt-make -s {TASKS['multi30k.de-en']} PREPARE=none THREADS=1 WORK=timed"
DECODE = "mt-decode -f timed/system/moses.ini -threads 1 < multi30k/input > timed/output"


def run(bench: Bench) -> None:
    """The JIT cache must be warm from the ablation job."""
    model = models.multi30k(bench)
    for variant in VARIANTS:
        report(f"build, {variant}", bench.time(f"{BUILD} {variant} score >&2"))
        report(f"decode, {variant}", bench.time(DECODE))
    report("decode, Moses2", bench.time(f"{moses2_call(bench, model)} {CUBE} 400 > timed/output"))
