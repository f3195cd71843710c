"""Mixing the kinds of noise that crawled corpora have into a clean one."""

import gzip
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.measure import Bench
from mtpipe.files import join_lines
from mtpipe.text.clean import wording

Pair = tuple[str, str]
Row = tuple[str, Pair, Pair]  # a kind, a pair, and the pair that it was made from
GOOD, MOJIBAKE = "good", "mojibake"
SEED = 4
FOREIGN = {
    "fr": "wmt-news/newstest2013.fr-en.fr.gz",
    "de": "wmt-news/newstest2014.de-en.de.gz",
    "cs": "wmt-news/newstest2014.cs-en.cs.gz",
    "es": "americasnlp/aym/train.es.gz",
    "nl": "wordalign-xl-wa/en-nl.train.nl.gz",
    "sw": "tico19/sw/train.sw.gz",
}
SCRIPTS = {language: f"tico19/{language}/train.{language}.gz" for language in "ru ar zh hi".split()}
MULTIWAY = [  # corpora that translate some of the same lines
    ("mixed-cs-en/train", "en", "cs"),
    ("mixed-de-en/train", "en", "de"),
    ("wmt-news/newstest2013.de-en", "en", "de"),
    ("multi30k/raw/train", "en", "fr"),
    ("multi30k/raw/train", "en", "de"),
    ("tico19/sw/train", "en", "sw"),
    ("bible/verses", "fr", "en"),
]


def read(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().split("\n")[:-1]


def distinct(pairs: Sequence[Pair]) -> list[Pair]:
    """Without the repeats and copies that the corpus came with, which are not good pairs."""
    keys = ((wording(source.encode()), wording(target.encode())) for source, target in pairs)
    return list({key: pair for key, pair in zip(keys, pairs) if key[0] != key[1]}.values())


class Noise:
    """Each kind makes a bad pair of a good one, or gives None if that one does not suit."""

    def __init__(self, data: Path, languages: Pair, pairs: Sequence[Pair], seed: int) -> None:
        self.random, self.pairs = random.Random(seed), pairs
        self.foreign, self.scripts = (
            [read(data / path) for name, path in files.items() if name not in languages]
            for files in (FOREIGN, SCRIPTS)
        )
        self.third = {
            target: line
            for stem, own, other in MULTIWAY
            if own == languages[1] and other not in languages
            for target, line in zip(*(read(data / f"{stem}.{name}.gz") for name in (own, other)))
        }
        self.frames = self.random.sample([p for p in pairs if len(p[1].split()) > 5], 5)
        self.kinds: dict[str, Callable[[int], Pair | None]] = {
            "wrong language": lambda n: self._change(n, self._from(self.foreign)),
            "wrong script": lambda n: self._change(n, self._from(self.scripts)),
            "third language": self._third_language,
            "swapped": lambda n: (pairs[n][1], pairs[n][0]),
            "near-copy": self._near_copy,
            "truncated": lambda n: self._change(n, self._truncate),
            "misaligned": self._misalign,
            "numbers": self._renumber,
            "junk": lambda n: self._change(n, self._junk),
            "template": self._template,
            "near-duplicate": self._near_duplicate,
            MOJIBAKE: self._mojibake,
        }

    def _change(self, n: int, change: Callable[[str], str | None]) -> Pair | None:
        sides, side = list(self.pairs[n]), self.random.randrange(2)
        sides[side] = change(sides[side])
        return (sides[0], sides[1]) if sides[side] else None

    def _from(self, texts: list[list[str]]) -> Callable[[str], str]:
        """A line of about the right length."""
        lines = self.random.sample(self.random.choice(texts), 20)
        return lambda line: min(lines, key=lambda other: abs(len(other) - len(line)))

    def _third_language(self, n: int) -> Pair | None:
        """A true translation, which a word aligner alone would learn to like."""
        line = self.third.get(self.pairs[n][1])
        return self._change(n, lambda _: line)

    def _near_copy(self, n: int) -> Pair | None:
        line = self.random.choice(self.pairs[n])
        words = line.split()
        if len(words) < 5:
            return None
        others = self.random.choice(self.pairs)[1].split()
        for at in self.random.sample(range(len(words)), 1 + len(words) // 12):
            words[at] = self.random.choice(["", self.random.choice(others)])
        return line, " ".join(filter(None, words))

    def _truncate(self, line: str) -> str | None:
        end = int(len(line) * self.random.uniform(0.25, 0.65))
        return line[: line.rfind(" ", 0, end) if " " in line[:end] else end] if end > 8 else None

    def _misalign(self, n: int) -> Pair | None:
        other = self.pairs[(n + self.random.choice([-2, -1, 1, 2])) % len(self.pairs)]
        source, target = self.pairs[n]
        return None if source == other[0] or target == other[1] else (source, other[1])

    def _renumber(self, n: int) -> Pair | None:
        source, target = self.pairs[n]
        shared = sorted(set(re.findall(r"\d+", source)) & set(re.findall(r"\d+", target)))
        if not shared:
            return None
        old = self.random.choice(shared)
        new = str(self.random.randrange(10 ** (len(old) - 1), 10 ** len(old)))
        if new == old:
            return None
        return self._change(n, lambda line: re.sub(rf"(?<!\d){old}(?!\d)", new, line))

    def _junk(self, line: str) -> str:
        def run(characters: str, words: int) -> str:
            lengths = [self.random.randint(2, 9) for _ in range(words)]
            return " ".join("".join(self.random.choices(characters, k=k)) for k in lengths)

        size, word = max(3, len(line) // 6), self.random.choice(line.split())
        return self.random.choice(
            [
                run("abcdefghijklmnopqrstuvwxyz", size),
                run("0123456789.,-/:", size),
                run("*#|>=_~!@$%^", size),
                " ".join([word] * max(size, 6)),
                f'<div class="c{size}"><a href="/p?id={run("0123456789", 1)}">{word}</a></div>',
                f"https://www.example.org/{run('abcdef0123', 3).replace(' ', '/')}.html",
                "".join(c if self.random.random() > 0.1 else "\ufffd" for c in line) + "\ufffd",
            ]
        )

    def _template(self, _: int) -> Pair:
        name = "".join(self.random.choices(["ka", "lo", "mir", "ten", "su", "bra"], k=3)).title()
        slots = f"{name} {self.random.randrange(1000)}"
        source, target = self.random.choice(self.frames)
        return f"{source} {slots}", f"{target} {slots}"

    def _near_duplicate(self, n: int) -> Pair | None:
        number = self.random.randrange(1, 99)
        change = self.random.choice(
            [
                str.lower,
                str.upper,
                lambda line: line.rstrip(".!?。") + " ...",
                lambda line: f"{number}. {line}",
                lambda line: "- " + line.replace(",", ""),
            ]
        )
        source, target = map(change, self.pairs[n])
        return (source, target) if (source, target) != self.pairs[n] else None

    def _mojibake(self, n: int) -> Pair | None:
        encoding = self.random.choice(["cp1252", "latin-1"])
        source, target = (line.encode().decode(encoding, "replace") for line in self.pairs[n])
        return (
            None
            if (source, target) == self.pairs[n] or "\ufffd" in source + target
            else (source, target)
        )


def mix(data: Path, languages: Pair, pairs: Sequence[Pair], share: float, seed: int) -> list[Row]:
    """About `share` of the pairs are replaced by noise, as evenly among the kinds as they allow.

    A near-duplicate follows its original, which stays.
    """
    noise, bad = Noise(data, languages, pairs, seed), {}
    for kind, make in sorted(noise.kinds.items(), key=lambda item: item[0] != "numbers"):
        wanted = round(share * len(pairs) / len(noise.kinds))
        for n in noise.random.sample(range(len(pairs)), len(pairs)):
            if wanted and n not in bad and (pair := make(n)):
                bad[n], wanted = (kind, pair, pairs[n]), wanted - 1
    rows = []
    for n, pair in enumerate(pairs):
        if n not in bad or bad[n][0] == "near-duplicate":
            rows.append((GOOD, pair, pair))
        if n in bad:
            rows.append(bad[n])
    return rows


def rates(kinds: Sequence[str], kept: Sequence[bool]) -> str:
    """Mojibake is neither good nor noise here, since it can be repaired."""
    total, gone = Counter(kinds), Counter(kind for kind, stays in zip(kinds, kept) if not stays)
    noise = sorted(total.keys() - {GOOD, MOJIBAKE})
    removed = sum(gone[kind] for kind in noise) / max(sum(total[kind] for kind in noise), 1)
    each = ", ".join(f"{kind} {gone[kind] / total[kind]:.0%}" for kind in noise)
    return f"removes {removed:.1%} of the noise, keeps {1 - gone[GOOD] / total[GOOD]:.1%} ({each})"


def corpus(
    bench: Bench,
    stem: str,
    languages: Pair,
    name: str,
    share: float = 0.25,
    size: int | None = None,
) -> list[Row]:
    """Write NAME.LANGUAGE for each side, from the first `size` pairs of a corpus."""
    sides = (read(bench.data / f"{stem}.{language}.gz")[:size] for language in languages)
    rows = mix(bench.data, languages, distinct(list(zip(*sides))), share, SEED)
    write(bench, name, languages, [pair for _, pair, _ in rows])
    return rows


def write(bench: Bench, name: str, languages: Pair, pairs: Sequence[Pair]) -> None:
    for language, lines in zip(languages, zip(*pairs)):
        (bench.work / f"{name}.{language}").write_bytes(join_lines(lines))


def outcome(bench: Bench, rows: Sequence[Row]) -> str:
    """What kept.src and kept.tgt hold of the rows. Space at the ends of lines does not count."""
    left, kept, repaired = Counter(map(_trimmed, kept_pairs(bench))), [], []
    for kind, pair, original in rows:
        kept.append(left[_trimmed(pair)] > 0)
        left[_trimmed(pair)] -= 1
        if kind == MOJIBAKE:
            repaired.append(_trimmed(original) in left)
    mended = sum(repaired) / max(len(repaired), 1)
    return f"{rates([kind for kind, *_ in rows], kept)}; repairs {mended:.0%} of the mojibake"


def kept_pairs(bench: Bench) -> list[Pair]:
    texts = ((bench.work / f"kept.{side}").read_bytes().decode() for side in ("src", "tgt"))
    return list(zip(*(text.split("\n")[:-1] for text in texts)))


def _trimmed(pair: Pair) -> Pair:
    return pair[0].strip(), pair[1].strip()
