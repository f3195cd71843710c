"""All of Europarl from raw text to a tuned system, and how soon that answers."""

from benchmarks.measure import Bench, report

MAKE = """mt-make -s SRC=fr TGT=en WORK=scale TRAIN="$DATA/europarl-fr-en/train" \
  DEV="$DATA/europarl-fr-en/dev" """
# Peak resident size also counts cached pages of mapped models, which the kernel takes back at will.
OWN_MEMORY = "pgrep -f 'mtpipe mt-' | xargs -I % grep -hs RssAnon /proc/%/status || true"


def run(bench: Bench) -> None:
    cost = bench.run(
        f"""rm -rf scale; {MAKE} TEST="$DATA/europarl-fr-en/test" & build=$!
        while kill -0 $build 2> /dev/null; do {OWN_MEMORY}; sleep 0.3; done | sort -k 2n | tail -n 1
        wait $build"""
    )
    report("build, all of Europarl", cost)
    bench.run(f"""echo newstest2014; {MAKE} TEST="$DATA/wmt-news/newstest2014.fr-en" """)
    first_line = "head -n 1 scale/prepared/dev.fr | mt-decode -f scale/system/moses.ini >&2"
    report("first line, all of Europarl", bench.time_ours(first_line))
    bench.run(
        """coproc { exec mt-decode -f scale/system/moses.ini; }
        head -n 1 scale/prepared/dev.fr >&"${COPROC[1]}"; read -r line <&"${COPROC[0]}"
        grep Rss /proc/$COPROC_PID/status"""
    )
