"""The time to find a fuzzy match among 200,000 entries of Europarl, and to start with them."""

import time

import numpy as np

from benchmarks.measure import Bench, report, use_one_core

ENTRIES = 200_000


def europarl_memory(bench: Bench) -> None:
    """Make memory.tsv, and memory-queries.{fr,en} from later sittings."""
    bench.prepare(
        "memory-europarl",
        f"""paste <(gzip -dc "$DATA"/europarl-fr-en/train.fr.gz) \
                  <(gzip -dc "$DATA"/europarl-fr-en/train.en.gz) > memory-all.tsv
            awk -F '\\t' '!seen[$1]++ && ++n <= {ENTRIES}' memory-all.tsv > memory.tsv
            tail -n 20000 memory-all.tsv | cut -f 1 > memory-queries.fr
            tail -n 20000 memory-all.tsv | cut -f 2 > memory-queries.en
            rm memory-all.tsv""",
    )


def lines(bench: Bench, name: str) -> list[str]:
    return (bench.work / name).read_text("utf-8").split("\n")[:-1]


def run(bench: Bench) -> None:
    from mtpipe.system.memory.store import Memory

    europarl_memory(bench)
    use_one_core()
    Memory([("a", "b")]).closest("a", 75)  # loads the compiled code
    pairs, queries = lines(bench, "memory.tsv"), lines(bench, "memory-queries.fr")[:3000]
    start = time.process_time()
    memory = Memory(tuple(line.split("\t")[:2]) for line in pairs)
    memory.closest("a", 75)
    print(f"memory of {len(pairs):,} entries: indexed in {time.process_time() - start:.1f} CPU s")
    for least in (75, 50):
        times, found = [], 0
        for query in queries:
            start = time.process_time()
            found += memory.closest(query, least) is not None
            times.append(1000 * (time.process_time() - start))
        print(
            f"search from {least}%: mean {np.mean(times):.2f} ms, 99th percentile "
            f"{np.percentile(times, 99):.2f} ms, slowest {max(times):.2f} ms; {found} found"
        )
    del memory, pairs
    script = """python -c 'from mtpipe.files import TextFile
from mtpipe.system.memory.reading import read_entries
from mtpipe.system.memory.store import Memory
Memory(read_entries([TextFile("memory.tsv")], ("fr", "en"))).closest("a", 75)'"""
    report("reading and indexing that memory", bench.time_ours(script))
