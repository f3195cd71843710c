"""RECIPE=hierarchical beside the default recipe: test scores, and the size of the system.

`--only` picks tasks by name. The first build of each is whole, and its steps are timed.
"""

import re

from benchmarks import corpora
from benchmarks.measure import Bench, report
from benchmarks.watching import watch_build


def _task(source: str, prefix: str, prepare: str = "none", train: str = "train") -> str:
    sets = f"TRAIN={prefix}{train} DEV={prefix}dev TEST={prefix}test"
    return f"SRC={source} TGT=en PREPARE={prepare} {sets}"


TASKS = {
    "tanaka": _task("ja", '"$DATA"/tanaka-ja-en/'),
    "multi30k": _task("de", "multi30k."),
    "tico19": _task("hi", '"$DATA"/tico19/hi/', "standard"),
    "europarl": _task("fr", "europarl.", train="100k"),
}
PREPARATIONS = {"multi30k": corpora.multi30k, "europarl": corpora.europarl}


def run(bench: Bench) -> None:
    for task in (name for name in TASKS if re.search(bench.only, name)):
        if task in PREPARATIONS:
            PREPARATIONS[task](bench)
        work = f"hierarchical.{task}"
        make = f"mt-make -s {TASKS[task]} WORK={work} score"
        size = f"du -s --block-size=MB {work}/system"
        script = f"rm -rf {work}; {make} RECIPE=hierarchical; {size}"
        report(f"hierarchical build, {task}", watch_build(bench, script, bench.work / work))
        bench.run(f"echo 'The default recipe'; {make}; {size}")
