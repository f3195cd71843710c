"""Sentence splitting beside Moses's script: speed, and boundaries found again in joined lines."""

import re
from itertools import accumulate

from benchmarks import peers
from benchmarks.measure import Bench, report
from mtpipe.files import TextFile, join_lines

OURS = "mt-split-sentences --paragraphs blank -l {} < {} > splitting.out"
PEER = peers.splitter("{}", "{}").script
TESTS = {"en": "de-en.en", "de": "de-en.de", "fr": "fr-en.fr", "cs": "cs-en.cs"}
PARAGRAPH = 10  # lines


def run(bench: Bench) -> None:
    """Needs Moses's scripts/ems/support among the peers."""
    bench.require("split-sentences.perl")
    for language, name in TESTS.items():
        lines = TextFile(bench.data / f"wmt-news/newstest2014.{name}.gz").lines()
        gold = [line for line in lines if re.search(r"[.!?]\W*$", line)]  # no headlines
        paragraphs = [gold[n : n + PARAGRAPH] for n in range(0, len(gold), PARAGRAPH)]
        text = join_lines(" ".join(paragraph) + "\n" for paragraph in paragraphs)
        (bench.work / "splitting.in").write_bytes(text)
        given = _ends(["".join(paragraph) for paragraph in paragraphs])
        scores = []
        for command in (OURS, PEER):
            bench.run(command.format(language, "splitting.in"))
            found = [
                line for line in TextFile(bench.work / "splitting.out").lines() if line != "<P>"
            ]
            right, proposed = _ends(gold) - given, _ends(found) - given
            scores.append(2 * len(right & proposed) / (len(right) + len(proposed)))
        print(f"boundary F1, {language}: {scores[0]:.3f}; split-sentences.perl: {scores[1]:.3f}")
    bench.prepare(
        "splitting",
        'gzip -dc "$DATA/europarl-fr-en/train.fr.gz" | sed -n 1,50000p | '
        "paste -d ' ' - - - - - | sed G > splitting.fr",
    )
    ours, peer = (bench.time(command.format("fr", "splitting.fr")) for command in (OURS, PEER))
    report("mt-split-sentences, 50,000 sentences", ours, "split-sentences.perl", peer)


def _ends(sentences: list[str]) -> set[int]:
    return set(accumulate(len("".join(sentence.split())) for sentence in sentences))
