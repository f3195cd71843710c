"""Cleaning and both aligners on Chinese, Japanese and Khmer that nobody has segmented."""

from itertools import product

from sacremoses import MosesTokenizer

import mtpipe
from benchmarks.jobs.sentence_quality import gold_samples, strict_f1
from benchmarks.measure import Bench
from mtpipe.files import TextFile

# A language's gold links, and more text to train on.
SETS = {"zh": "tico19/zh/train", "ja": "tanaka-ja-en/train"}
TRAINING_PAIRS = 10_000


def run(bench: Bench) -> None:
    for language, training in SETS.items():
        _error_rates(bench, language, training)
    chapters = gold_samples(bench.data / "sentalign-mac-zh-en", "*", "zh", "en")
    together, alone = strict_f1([chapters]), strict_f1([[c] for c in chapters])
    print(f"Chinese novels, strict F1: {together:.3f} as one batch, {alone:.3f} each alone")
    for language in ("zh", "km"):
        corpus = f'"$DATA"/tico19/{language}/train.{{{language},en}}.gz'
        bench.run(f"echo -n 'tico19 {language}: '; mt-clean {corpus} unspaced.{{a,b}} 2>&1")


def _error_rates(bench: Bench, language: str, training: str) -> None:
    def lines(name: str) -> list[str]:
        return list(TextFile(bench.data / f"{name}.gz").lines())[:TRAINING_PAIRS]

    test = f"wordalign-{language}-en/test"
    given, english = lines(f"{test}.{language}"), lines(f"{test}.en")
    raw = [line.replace(" ", "") for line in given + lines(f"{training}.{language}")]
    split = MosesTokenizer("en").tokenize
    english += [split(line, escape=False, return_str=True) for line in lines(f"{training}.en")]
    cut = mtpipe.segment_words(raw)
    for name, sources in (("spaces removed", raw), ("the gold's words", given + cut[len(given) :])):
        words = cut if sources is raw else sources
        found = mtpipe.align_words(sources, english, threads=1)
        links = [_projected(*row) for row in zip((one.links for one in found), words, given)]
        print(f"{language}-en, {name}: AER {_error_rate(links, lines(f'{test}.gold')):.1f}")


def _projected(links: list[tuple[int, int]], ours: str, theirs: str) -> set[tuple[int, int]]:
    """A link passes to each of the gold's words that shares a character with ours."""
    owners = (
        [n for n, word in enumerate(text.split(" ")) for _ in word] for text in (ours, theirs)
    )
    overlaps = set(zip(*owners))
    return {(other, j) for (i, j), (own, other) in product(links, overlaps) if i == own}


def _error_rate(links: list[set[tuple[int, int]]], gold: list[str]) -> float:
    right = total = 0
    for found, line in zip(links, gold):
        spelled = {f"{i}-{j}" for i, j in found}
        sure = {link for link in line.split() if "-" in link}
        right += len(spelled & sure) + len(spelled & set(line.replace("?", "-").split()))
        total += len(spelled) + len(sure)
    return 100 * (1 - right / total)
