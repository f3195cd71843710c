"""Strict F1 of mt-align-sentences on gold beads, and how well mt-align-docs pairs documents."""

import random
import shlex
from pathlib import Path
from typing import Any

from benchmarks.measure import Bench
from mtpipe.files import TextFile
from mtpipe.formats.beads import Bead, read_beads
from mtpipe.sentalign.aligner import align
from mtpipe.sentalign.scoring import score
from mtpipe.sentalign.sentences import Document

Sample = tuple[tuple[Document, Document], list[Bead]]


def run(bench: Bench) -> None:
    textberg = gold_samples(bench.data / "sentalign-textberg-de-fr", "test*", "de", "fr")
    novels = gold_samples(bench.data / "sentalign-novels-en-fr", "*", "en", "fr")
    batches = {
        "Text+Berg test, as one batch": [textberg],
        "Text+Berg test, each alone": [[sample] for sample in textberg],
        "Novels, each alone": [[sample] for sample in novels],
        "Novels, the first 20 beads of each alone": [[_opening(sample, 20)] for sample in novels],
        "Novels, each alone, a third of the French missing": [[_cut(sample)] for sample in novels],
        "1984": [gold_samples(bench.data / "sentalign-hu-en", "*", "hu", "en")],
    }
    for name, samples in batches.items():
        ours, lengths = strict_f1(samples), strict_f1(samples, length_only=True)
        print(f"{name}: strict F1 {ours:.3f}; length only {lengths:.3f}")
    for name in ("docs-europarl-fr-en", "docs-bible-cs-en"):
        for share in (0, 0.2):
            precision, recall = _pair(bench, name, share)
            print(f"{name}, {share:.0%} removed: precision {precision:.3f}, recall {recall:.3f}")


def gold_samples(folder: Path, pattern: str, *languages: str) -> list[Sample]:
    samples = []
    for gold in sorted(folder.glob(f"{pattern}.gold.gz")):
        files = (TextFile(gold.with_name(gold.name.replace("gold", code))) for code in languages)
        source, target = (list(file.lines()) for file in files)
        beads = list(read_beads(TextFile(gold), len(source), len(target)))
        samples.append(((Document(source), Document(target)), beads))
    return samples


def strict_f1(batches: list[list[Sample]], **options: Any) -> float:
    results = []
    for batch in batches:
        pairs, gold = zip(*batch)
        results += zip(align(pairs, **options), gold)
    return score(results)["strict"].f1


def _rebuilt(documents: tuple[Document, Document], beads: list[Bead]) -> Sample:
    """The documents that hold only these beads' sentences."""
    texts: tuple[list[str], list[str]] = [], []
    gold = []
    for bead in beads:
        gold.append(Bead(*(range(len(t), len(t) + len(side)) for t, side in zip(texts, bead))))
        for text, document, side in zip(texts, documents, bead):
            text += (document.sentences[n] for n in side)
    return (Document(texts[0]), Document(texts[1])), gold


def _opening(sample: Sample, size: int) -> Sample:
    return _rebuilt(sample[0], sample[1][:size])


def _cut(sample: Sample) -> Sample:
    documents, beads = sample
    third = len(beads) // 3
    lone = [Bead([i], []) for bead in beads[third : 2 * third] for i in bead.source]
    return _rebuilt(documents, beads[:third] + lone + beads[2 * third :])


def _pair(bench: Bench, name: str, share: float) -> tuple[float, float]:
    """Precision and recall, once this share of each folder has been removed at random."""
    bench.run(f'rm -rf {name}; mkdir {name}; tar -xzf "$DATA/{name}/docs.tar.gz" -C {name}')
    folder, chance = bench.work / name, random.Random(0)
    gold = _pairs(folder / "pairs.tsv")
    for side in zip(*gold):
        for path in chance.sample(side, round(share * len(side))):
            (folder / path).unlink()
    possible = {pair for pair in gold if all((folder / path).exists() for path in pair)}
    sides = shlex.join(path.split("/")[0] for path in gold[0])
    bench.run(f"cd {name}; mt-align-docs {sides} > found.tsv")
    found = _pairs(folder / "found.tsv")
    right = len(possible.intersection(found))
    return right / len(found), right / len(possible)


def _pairs(path: Path) -> list[tuple[str, ...]]:
    return [tuple(line.split("\t")[:2]) for line in path.read_text().splitlines()]
