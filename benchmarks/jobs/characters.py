"""Restoring Czech diacritics with RECIPE=characters, against each word's most frequent form."""

import gzip
import re
import unicodedata
from collections import Counter

from benchmarks.measure import Bench, report

PARTS = {
    "train": ("mixed-cs-en/train.cs.gz", slice(None)),
    "dev": ("wmt-news/newstest2013.cs-en.cs.gz", slice(None, None, 3)),
    "test": ("wmt-news/newstest2014.cs-en.cs.gz", slice(None)),
}
BUILD = """rm -rf characters; mt-make RECIPE=characters SRC=plain TGT=cs WORK=characters \
  TRAIN=diacritics.train DEV=diacritics.dev THREADS=1 system >&2"""
TRANSLATE = "mt-translate --threads 1 characters/system < diacritics.test.plain > diacritics.output"
WORD = re.compile(r"[^\W\d_]+")


def run(bench: Bench) -> None:
    texts = {part: prepare(bench, part) for part in PARTS}
    report("character system, build", bench.time(BUILD))
    report("character system, translate", bench.time_ours(TRANSLATE))
    outputs = {
        "unchanged": without_diacritics(texts["test"]),
        "most frequent form": most_frequent_forms(texts["train"], texts["test"]),
        "RECIPE=characters": (bench.work / "diacritics.output").read_bytes().decode(),
    }
    for name, output in outputs.items():
        print(f"diacritics, {name}: {word_accuracy(output, texts['test']):.2%} of words right")


def prepare(bench: Bench, part: str) -> str:
    path, chosen = PARTS[part]
    lines = gzip.decompress((bench.data / path).read_bytes()).decode().split("\n")[:-1]
    text = unicodedata.normalize("NFC", "".join(line + "\n" for line in lines[chosen]))
    (bench.work / f"diacritics.{part}.cs").write_text(text, "utf-8")
    (bench.work / f"diacritics.{part}.plain").write_text(without_diacritics(text), "utf-8")
    return text


def without_diacritics(text: str) -> str:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", plain)


def most_frequent_forms(train: str, test: str) -> str:
    """Looks each word up as it is cased, then in lower case. Unknown words stay as they are."""
    exact, lower = (
        {
            without_diacritics(word): word
            for word, _ in Counter(WORD.findall(text)).most_common()[::-1]
        }
        for text in (train, train.lower())
    )

    def restore(match: re.Match[str]) -> str:
        word = match[0]
        form = lower.get(word.lower(), word)
        recased = (new.upper() if old.isupper() else new for old, new in zip(word, form))
        return exact.get(word) or "".join(recased)

    return WORD.sub(restore, without_diacritics(test))


def word_accuracy(output: str, reference: str) -> float:
    """Over runs of letters, so that punctuation and numbers earn nothing. Case counts."""
    right = total = 0
    for ours, theirs in zip(output.split("\n"), reference.split("\n"), strict=True):
        words = WORD.findall(theirs)
        right += sum(a == b for a, b in zip(WORD.findall(ours), words))
        total += len(words)
    return right / total
