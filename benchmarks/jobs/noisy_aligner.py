"""As `noisy` for Czech, with eflomal after OpusFilter's quick rules. It takes a few minutes.

That filter has no limit that suits every corpus, so it is given one from the answers: the limit
that costs 1% of the good pairs.
"""

import json
from itertools import compress

import numpy as np

from benchmarks import noise
from benchmarks.jobs.noisy import RULES, rule_steps, step, time_opusfilter, time_ours
from benchmarks.measure import Bench, report, use_one_core


def run(bench: Bench) -> None:
    use_one_core()
    rows, ours = time_ours(bench, "cs")
    aligner = {
        "WordAlignFilter": {"src_tokenizer": ["moses", "cs"], "tgt_tokenizer": ["moses", "en"]}
    }
    scoring = step("score", inputs=["kept.src", "kept.tgt"], output="opus.jsonl", filters=[aligner])
    peer = time_opusfilter(bench, [*rule_steps("cs", RULES), scoring])
    with open(bench.work / "opus.jsonl") as file:
        costs = np.array([sum(json.loads(line)["WordAlignFilter"]) for line in file])
    pairs, good = noise.kept_pairs(bench), {pair for kind, pair, _ in rows if kind == noise.GOOD}
    limit = np.quantile(costs[[pair in good for pair in pairs]], 0.99)
    noise.write(bench, "kept", ("src", "tgt"), list(compress(pairs, costs <= limit)))
    print(f"OpusFilter with eflomal: {noise.outcome(bench, rows)}")
    report("mt-clean --noisy", ours, "OpusFilter with eflomal", peer)
