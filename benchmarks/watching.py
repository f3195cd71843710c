"""The memory and temporary disk that the steps of a build take while it runs. Needs Linux.

Only a process's own memory counts. Its resident size would also count the cached pages of mapped
models, which the kernel takes back at will.
"""

import json
import os
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import Bench, Cost

_STEP = re.compile(rb"MTPIPE_USAGE=stamps/usage/([^\0]*)")
_ALL, _SHARDS = "all steps at once", "shards.tmp"


def watch_build(bench: Bench, script: str, work: Path) -> Cost:
    """Run a script that builds in `work`, and print what each step took."""
    memory, disk = Counter[str](), Counter[str]()
    with ThreadPoolExecutor() as pool:
        build = pool.submit(bench.run, script)
        while not build.done():
            now = _sample(work)
            memory, disk = memory | now[0], disk | now[1]
            time.sleep(0.1)
    cpu: Counter[str] = Counter()
    for record in (usage := work / "stamps/usage").rglob("*.json"):
        cpu[str(record.parent.relative_to(usage))] += json.loads(record.read_bytes())["cpu_seconds"]
    for step in sorted(cpu):
        own, spilled = memory[step] >> 20, disk[step] >> 20
        print(f"  {step}: {cpu[step]:.1f} CPU s, {own} MB of its own, {spilled} MB spilled")
    print(f"  {_ALL}: {memory[_ALL] >> 20} MB; {_SHARDS}: {disk[_SHARDS] >> 20} MB", flush=True)
    return build.result()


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
        disk[_SHARDS] = sum(path.stat().st_size for path in work.glob("shards.tmp/**/*"))
    memory[_ALL] = memory.total()
    return memory, disk
