"""How each step of a build grows with the corpus, whole and in shards. Needs Linux.

MEMORY is so low that all that can spill does, as it would on a far larger corpus.
"""

import json
import os
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import Bench

SIZES = (25_000, 75_000, 225_000)
MAKE = "mt-make -s --quiet SRC=fr TGT=en TRAIN=growth HOLD_OUT=0 THREADS=1 MEMORY=64M"
_STEP = re.compile(rb"MTPIPE_USAGE=stamps/usage/([^\0]*)")


def run(bench: Bench) -> None:
    for size in SIZES:
        bench.run(
            f"""for l in fr en; do
                  head -n {size} <(gzip -dc "$DATA/europarl-fr-en/train.$l.gz") > growth.$l
                done"""
        )
        _build(bench, f"{size} pairs", "growth-whole", "system")
        if size > SIZES[0]:
            _build(bench, f"{size} pairs in 8 shards", "growth-shards", "SHARDS=8 phrases")
            bench.run(
                """for file in tokenized/train.fr model/{links,{phrase,reordering}-table.gz}; do
                     cmp growth-{whole,shards}/$file
                   done"""
            )


def _build(bench: Bench, title: str, name: str, arguments: str) -> None:
    work, memory, disk = bench.work / name, Counter[str](), Counter[str]()
    with ThreadPoolExecutor() as pool:
        build = pool.submit(bench.run, f"rm -rf {name}; {MAKE} WORK={name} {arguments}")
        while not build.done():
            now = _sample(work)
            memory, disk = memory | now[0], disk | now[1]
            time.sleep(0.1)
    print(f"{title}: {build.result().cpu:.1f} CPU s, {disk['shards'] >> 20} MB in shards.tmp")
    cpu: Counter[str] = Counter()
    for record in (usage := work / "stamps/usage").rglob("*.json"):
        cpu[str(record.parent.relative_to(usage))] += json.loads(record.read_bytes())["cpu_seconds"]
    for step in sorted(cpu):
        own, spilled = memory[step] >> 20, disk[step] >> 20
        print(f"  {step}: {cpu[step]:.1f} CPU s, {own} MB of its own, {spilled} MB spilled")
    bench.run(f"cd {name}; du -sm .; du -sm model/*; wc -lw clean/train.*")
    bench.run(f"gzip -dc {name}/model/phrase-table.gz | wc -l")


def _sample(work: Path) -> tuple[Counter[str], Counter[str]]:
    """The private memory and the nameless files of each running step, in bytes."""
    memory, disk = Counter[str](), Counter[str]()
    for process in (Path("/proc", name) for name in os.listdir("/proc") if name.isdecimal()):
        with suppress(OSError, IndexError):  # it has ended, or is not ours
            if os.readlink(process / "cwd") == str(work):
                step = _STEP.findall((process / "environ").read_bytes())[0].decode()
                own = re.findall(r"RssAnon:\s*(\d+)", (process / "status").read_text())[0]
                memory[step] += int(own) << 10
                files = [file.stat() for file in (process / "fd").iterdir()]
                disk[step] += sum(file.st_size for file in files if not file.st_nlink)
    with suppress(OSError):
        disk["shards"] = sum(path.stat().st_size for path in work.glob("shards.tmp/**/*"))
    return memory, disk
