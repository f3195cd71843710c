"""The first compile, and how soon each command starts after it."""

import re
import tempfile

from benchmarks.measure import BIN, Bench, report
from benchmarks.rows import ROWS, at_scale

DEMO = BIN.parent / "corpora" / "demo"
MAIN_PATH = f"""rm -rf startup; d='{DEMO}'
  mt-make SRC=de TGT=en TRAIN="$d/train" DEV="$d/dev" TEST="$d/test" WORK=startup >&2
  echo 'Wo ist der Bahnhof?' | mt-translate startup/system >&2"""


def run(bench: Bench) -> None:
    if re.search(bench.only, "first compile"):
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (bench.run(f"export XDG_CACHE_HOME='{cache}'; {MAIN_PATH}") for _ in "12")
        report("building and using the demo system, first run", cold)
        report("second run", warm)
        print(f"first compile: {cold.cpu - warm.cpu:.1f} CPU s\n")
    tiny = at_scale(bench, 1)
    print("| Command | --help, s | Input | CPU s | Wall s |\n|---|--:|---|--:|--:|")
    for row in ROWS:
        if row.installed and re.search(bench.only, row.name):
            cost = row.time(tiny, 1, 1)
            helping = tiny.time(f"{row.command} --help > out")
            cells = f"{helping.cpu:.2f} | {row.input.at(1)} | {cost.cpu:.2f}"
            print(f"| {row.name} | {cells} | {cost.wall:.2f} |", flush=True)
