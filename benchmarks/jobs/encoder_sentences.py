"""Strict F1 of mt-align-sentences on gold beads, without and with LaBSE."""

from benchmarks.jobs.encoder_words import LABSE
from benchmarks.jobs.sentence_quality import gold_samples, strict_f1
from benchmarks.measure import Bench
from mtpipe.encoder.vectors import Encoder
from mtpipe.parallel import usable_cores


def run(bench: Bench) -> None:
    textberg = gold_samples(bench.data / "sentalign-textberg-de-fr", "test*", "de", "fr")
    chapters = gold_samples(bench.data / "sentalign-mac-zh-en", "test*", "zh", "en")
    batches = {
        "Text+Berg test, as one batch": [textberg],
        f"{len(chapters)} MAC test chapters, each alone": [[sample] for sample in chapters],
    }
    encoder = Encoder(LABSE, usable_cores())
    for name, samples in batches.items():
        if any(samples):
            alone, helped = strict_f1(samples), strict_f1(samples, encoder=encoder)
            print(f"{name}: strict F1 {alone:.3f}; with LaBSE {helped:.3f}", flush=True)
