"""What `mt-clean --by-score` removes once a tenth of Europarl's targets have changed places."""

import random
from collections import Counter

from benchmarks import corpora
from benchmarks.measure import Bench


def run(bench: Bench) -> None:
    corpora.europarl(bench)
    sources, targets = (_lines(bench, f"europarl.all.{language}") for language in ("fr", "en"))
    swapped, starts = targets.copy(), range(0, len(targets) - 1, 2)
    for line in random.Random(0).sample(starts, len(starts) // 10):
        swapped[line], swapped[line + 1] = targets[line + 1], targets[line]
    (bench.work / "swapped.en").write_bytes(b"".join(swapped))
    bench.run("mt-clean --by-score --ratio 1000 europarl.all.fr swapped.en kept.fr kept.en")
    kept = set(zip(_lines(bench, "kept.fr"), _lines(bench, "kept.en")))
    counts = Counter(
        (new == old, (s, new) in kept) for s, new, old in zip(sources, swapped, targets)
    )
    bad, good = (
        counts[kind, False] / (counts[kind, False] + counts[kind, True]) for kind in (False, True)
    )
    print(f"score filter: removes {bad:.1%} of the swapped pairs and {good:.1%} of the rest")


def _lines(bench: Bench, name: str) -> list[bytes]:
    with open(bench.work / name, "rb") as file:
        return file.readlines()
