"""Comparing the nine German-English systems of WMT22, beside sacreBLEU's own command."""

import shlex
import sys

from benchmarks.measure import Bench, report

CALL = 'cd "$DATA/wmt22-systems/de-en"; {} ref.A.en.gz -i hyp.* {} > /dev/null'
SACREBLEU = f"{shlex.quote(sys.executable)} -m sacrebleu -f text"


def run(bench: Bench) -> None:
    for test in ("--paired-bs", "--paired-ar"):
        ours, peer = (bench.time(CALL.format(name, test)) for name in ("mt-score", SACREBLEU))
        report(f"mt-score {test}", ours, "sacrebleu", peer)
