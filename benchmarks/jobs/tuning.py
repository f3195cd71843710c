"""What tuning gains on test sets, with dev sets of several sizes and three seeds.

The seed also picks the dev lines. `--only PATTERN` runs the pairs whose names match.
"""

import json
import random
import re
from statistics import mean
from typing import NamedTuple

from benchmarks.measure import Bench

SEEDS = (1, 2, 3)


class Task(NamedTuple):
    source: str
    target: str
    corpora: tuple[str, ...]  # train, dev and test, under DATA
    sizes: tuple[int, ...]


class Outcome(NamedTuple):
    bleu: float
    length: float  # over the reference's


def _parts(folder: str, names: str = "train dev test") -> tuple[str, ...]:
    return tuple(f"{folder}/{name}" for name in names.split())


def _news(language: str) -> tuple[str, ...]:
    years = f"newstest2013.{language}-en newstest2014.{language}-en"
    return f"mixed-{language}-en/train", *_parts("wmt-news", years)


_CAPTIONS = _parts("multi30k/raw", "train val test_2016_flickr")
TASKS = {
    "tico19.en-hi": Task("en", "hi", _parts("tico19/hi"), (100, 300)),
    "tico19.en-ru": Task("en", "ru", _parts("tico19/ru"), (100, 300)),
    "tico19.en-sw": Task("en", "sw", _parts("tico19/sw"), (100, 300)),
    "tico19.ar-en": Task("ar", "en", _parts("tico19/ar"), (100, 300)),
    "multi30k.en-cs": Task("en", "cs", _CAPTIONS, (100, 300, 1000)),
    "multi30k.de-en": Task("de", "en", _CAPTIONS, (100, 1000)),
    "americasnlp.es-shp": Task("es", "shp", _parts("americasnlp/shp"), (100, 900)),
    "americasnlp.es-bzd": Task("es", "bzd", _parts("americasnlp/bzd"), (100, 900)),
    "news.en-de": Task("en", "de", _news("de"), (100, 3000)),
    "news.en-cs": Task("en", "cs", _news("cs"), (1000,)),
}


def run(bench: Bench) -> None:
    for name, task in TASKS.items():
        if not re.search(bench.only, name):
            continue
        work, (train, dev, test) = f"tuning/{name}", task.corpora
        bench.run(
            f"""rm -rf {work}; mt-make -s SRC={task.source} TGT={task.target} WORK={work} TUNE=no \
              TRAIN="$DATA/{train}" DEV="$DATA/{dev}" TEST="$DATA/{test}" prepare score >&2
            cp {work}/system/moses.ini {work}/system/initial.ini"""
        )
        initial = _scored(bench, work, task)
        print(f"{name}, initial: BLEU {initial.bleu:.2f}, test length {initial.length:.3f}")
        for size in task.sizes:
            runs = [_tuned(bench, work, task, size, seed) for seed in SEEDS]
            gains = [outcome.bleu - initial.bleu for outcome, _ in runs]
            lowest = min(min(rounds).bleu - rounds[0].bleu for _, rounds in runs)
            print(
                f"{name}, {size} lines: gain {mean(gains):+.2f}",
                f"({' '.join(f'{gain:+.2f}' for gain in gains)}),",
                f"dev length {mean(rounds[-1].length for _, rounds in runs):.3f},",
                f"test length {mean(outcome.length for outcome, _ in runs):.3f},",
                f"lowest round {lowest:+.2f}",
                flush=True,
            )


def _tuned(
    bench: Bench, work: str, task: Task, size: int, seed: int
) -> tuple[Outcome, list[Outcome]]:
    """On the test set, and on the dev set after each round."""
    folder = bench.work / work
    for language in (task.source, task.target):
        lines = (folder / f"prepared/dev.{language}").read_bytes().split(b"\n")[:-1]
        chosen = random.Random(seed).sample(lines, size)
        (folder / f"chosen.{language}").write_bytes(b"\n".join([*chosen, b""]))
    bench.run(
        f"""cd {work}; mt-tune --seed {seed} -l {task.target} -f system/initial.ini \
          chosen.{task.source} chosen.{task.target} > system/moses.ini 2> tuning.log
        mt-translate system < test/source.{task.source} > test/output.{task.target}"""
    )
    rounds = re.findall(r"BLEU (\S+), length ratio (\S+)", (folder / "tuning.log").read_text())
    return _scored(bench, work, task), [Outcome(*map(float, row)) for row in rounds]


def _scored(bench: Bench, work: str, task: Task) -> Outcome:
    texts = f"reference.{task.target} < output.{task.target}"
    bench.run(f"cd {work}/test; mt-score --json -l {task.target} {texts} > score.json")
    [score] = json.loads((bench.work / work / "test/score.json").read_text())
    return Outcome(score["score"], score["length"] / score["reference_length"])
