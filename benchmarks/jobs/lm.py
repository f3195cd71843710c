"""A 5-gram model of 300,000 Europarl lines, from text to ARPA to binary, beside KenLM's tools."""

import numpy as np

from benchmarks import corpora, peers
from benchmarks.measure import Bench, report
from mtpipe.formats.arpa import ArpaReader, NGrams

TOLERANCE = 1e-5  # in log10; lmplz computes in single precision


def run(bench: Bench) -> None:
    bench.require("lmplz", "build_binary")
    corpora.europarl(bench)
    bench.prepare("lm", "head -n 300000 europarl.all.en > lm.text")
    ours = bench.time_ours(
        """mt-lm train -o 5 --memory 2G --threads 1 < lm.text > lm.ours.arpa
           mt-lm compile --threads 1 lm.ours.arpa lm.ours.bin"""
    )
    steps = peers.lmplz("lm.text", "2G"), peers.build_binary("lm.kenlm.arpa")
    peer = bench.time("; ".join(step.script for step in steps))
    report("5-gram LM, text to ARPA to binary", ours, "lmplz and build_binary", peer)
    difference = _largest_difference(bench)
    print(f"the same n-grams as lmplz; log10 values differ by at most {difference:.1e}")
    if difference > TOLERANCE:
        raise SystemExit("the probabilities are not lmplz's")
    bench.run("rm lm.{ours,kenlm}.{arpa,bin}")


def _largest_difference(bench: Bench) -> float:
    (words, ours), (peer_words, peer) = (_read(bench, name) for name in ("ours", "kenlm"))
    if words != peer_words or not np.array_equal(ours.words, peer.words):
        raise SystemExit("the n-grams are not lmplz's")
    return max(float(np.abs(a - b).max()) for a, b in zip(ours[1:], peer[1:]))


def _read(bench: Bench, name: str) -> tuple[list[bytes], NGrams]:
    """The vocabulary, and all orders end to end in flat arrays."""
    reader = ArpaReader(bench.work / f"lm.{name}.arpa")
    columns = zip(*([column.flatten() for column in part] for part in reader.ngrams()))
    ngrams = NGrams(*map(np.concatenate, columns))
    return reader.vocabulary.words(), ngrams
