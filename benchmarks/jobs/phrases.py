"""Phrase and reordering tables for Multi30k, against steps 4 to 7 of train-model.perl.

Give Moses's scripts/training as one of the --peers.
"""

from benchmarks import corpora, peers
from benchmarks.measure import Bench, report


def run(bench: Bench) -> None:
    corpora.multi30k(bench)
    compare(bench, "multi30k.train", "de", "en")


def aligned(bench: Bench, corpus: str, source: str, target: str) -> str:
    """The arguments of mt-phrases for a corpus, after making its links as the pipeline does."""
    texts, links = f"{corpus}.{source} {corpus}.{target}", f"{corpus}.{source}-{target}.links"
    bench.prepare(links, f"mt-align-words --threshold 0.2 {texts} > {links}")
    return f"{texts} {links}"


def compare(bench: Bench, corpus: str, source: str, target: str) -> None:
    """Time both on one core, and check that their tables agree in all but the phrase scores."""
    bench.require("train-model.perl")
    inputs = aligned(bench, corpus, source, target)
    ours = bench.time_ours(f"mt-phrases {inputs} -o phrases --smoothing none --threads 1")
    moses = bench.time_peer(peers.moses_tables(corpus, source, target))
    bench.run(
        """unscored() { gzip -dc "$1" | cut -d '|' -f 1-4,10-; }
        cmp <(unscored phrases/phrase-table.gz) <(unscored phrases-moses/model/phrase-table.gz)
        zcmp phrases/reordering-table.gz phrases-moses/model/reordering-table.*.gz"""
    )
    report(f"phrase and reordering tables, {corpus}", ours, "train-model.perl", moses)
