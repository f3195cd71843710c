"""All of Europarl from raw text to a tuned system under a memory cap, and how soon that answers."""

from benchmarks.measure import Bench, report
from benchmarks.watching import watch_build

MAKE = """mt-make -s SRC=fr TGT=en WORK=scale TRAIN="$DATA/europarl-fr-en/train" \
  DEV="$DATA/europarl-fr-en/dev" """
CAP = "ulimit -d 2929687"  # 3 GB of its own memory for each process


def run(bench: Bench) -> None:
    build = f'rm -rf scale; {CAP}; {MAKE} TEST="$DATA/europarl-fr-en/test"'
    report("build, all of Europarl", watch_build(bench, build, bench.work / "scale"))
    bench.run("du -s --block-size=MB scale/system; du -s --block-size=MB scale")
    bench.run(f'echo newstest2014; {MAKE} TEST="$DATA/wmt-news/newstest2014.fr-en" score')
    first_line = "head -n 1 scale/prepared/dev.fr | mt-decode -f scale/system/moses.ini >&2"
    report("first line, all of Europarl", bench.time_ours(first_line))
    bench.run(
        """coproc { exec mt-decode -f scale/system/moses.ini; }
        head -n 1 scale/prepared/dev.fr >&"${COPROC[1]}"; read -r line <&"${COPROC[0]}"
        grep Rss /proc/$COPROC_PID/status"""
    )
