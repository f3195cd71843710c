"""Dropping the sentence pairs that would harm training."""

import itertools
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import blake2b
from io import BufferedIOBase
from operator import mul, or_
from typing import NamedTuple

from mtpipe.files import Block, TextFile
from mtpipe.text.clean_settings import CleanSettings
from mtpipe.text.escapes import unescape
from mtpipe.text.unspaced import WordCutter

KEPT, BOUNDARY = "kept", "boundary"
_IGNORED = (string.punctuation + string.whitespace).encode()
_TYPOGRAPHY = "‘’‚“”„«»‹›–—¡¿。、"

Texts = tuple[bytes, bytes]  # LF-terminated lines of the source and of the target


class Judged(NamedTuple):
    """Consecutive pairs, each with KEPT or the reason to drop it."""

    first_line: int
    sources: list[bytes]
    targets: list[bytes]
    verdicts: list[str]


class Pair(NamedTuple):
    source: bytes
    target: bytes
    shorter: int  # words on the shorter side
    longer: int
    previous: bytes = b""  # the source before it, if boundaries are kept


Rules = dict[str, Callable[[Pair], bool]]  # a reason, and the test for pairs dropped for it


def length_rules(settings: CleanSettings) -> Rules:
    min_words, max_words, ratio = settings.min_words, settings.max_words, settings.ratio
    return {
        "empty": lambda pair: pair.shorter == 0,
        "too short": lambda pair: pair.shorter < min_words,
        "too long": lambda pair: pair.longer > max_words,
        "bad length ratio": lambda pair: pair.longer > ratio * pair.shorter,
    }


def content_rules(copies: bool, held_out: Sequence[TextFile], duplicates: bool) -> Rules:
    """The test for duplicates remembers what it sees, so it comes last."""
    rules: Rules = {}
    if copies:
        rules["untranslated"] = lambda pair: wording(pair.source) == wording(pair.target)
    if held_out:
        known = {wording(line.encode()) for file in held_out for line in file.lines()}
        rules["held out"] = lambda pair: (
            wording(pair.source) in known or wording(pair.target) in known
        )
    if duplicates:
        rules["duplicate"] = _seen_before()
    return rules


def wording(line: bytes) -> bytes:
    """What a sentence keeps however it is cased, spaced, punctuated, tokenised or escaped."""
    if b"&" in line:
        line = unescape(line.decode()).encode()
    if not line.isascii():
        text = unicodedata.normalize("NFKC", line.decode()).casefold()
        for mark in _TYPOGRAPHY:
            text = text.replace(mark, ".")
        line = text.encode()
    return line.lower().translate(None, _IGNORED) or b"".join(line.split())


def _seen_before() -> Callable[[Pair], bool]:
    seen: set[bytes] = set()

    def test(pair: Pair) -> bool:
        words = b" ".join([*pair.source.split(), b"\n", *pair.target.split(), b"\n", pair.previous])
        size = len(seen)
        seen.add(blake2b(words, digest_size=15).digest())
        return len(seen) == size

    return test


class Cleaner:
    """Counts each pair under its first reason or KEPT, and lists dropped pairs in `report`.

    With `boundaries`, an empty line ends a document, and one is left wherever pairs are dropped.
    So two pairs are neighbours afterwards only if they were before.
    """

    def __init__(
        self, rules: Rules, report: BufferedIOBase | None = None, boundaries: bool = False
    ) -> None:
        self._rules, self._report, self._boundaries = rules, report, boundaries
        self._previous, self._last_kept = b"", False
        self._counts: Counter[str] = Counter()
        self._cutters = WordCutter(), WordCutter()

    def clean(self, blocks: Iterable[tuple[Block, ...]]) -> Iterator[Texts]:
        return map(self.sort_out, self.judge(blocks))

    def judge(self, blocks: Iterable[tuple[Block, ...]]) -> Iterator[Judged]:
        """A later judge may revise the verdicts before they go to `sort_out`."""
        for source, target in blocks:
            sources, targets = source.data.split(b"\n")[:-1], target.data.split(b"\n")[:-1]
            sizes = map(_sizes, self._cutters, (source, target))
            verdict = self._verdict_in_document if self._boundaries else self._verdict
            verdicts = list(map(verdict, map(_pair, sources, targets, *sizes)))
            yield Judged(source.first_line, sources, targets, verdicts)

    def sort_out(self, judged: Judged) -> Texts:
        first_line, sources, targets, verdicts = judged
        self._counts.update(verdicts)
        del self._counts[BOUNDARY]
        if self._report:
            for line, (verdict, *sides) in enumerate(zip(verdicts, sources, targets), first_line):
                if verdict not in (KEPT, BOUNDARY):
                    texts = b"\t".join(side.replace(b"\t", b" ") for side in sides)
                    self._report.write(b"%d\t%b\t%b\n" % (line, verdict.encode(), texts))
        kept = [verdict == KEPT for verdict in verdicts]
        if self._boundaries:
            sources, targets = ([*map(mul, side, kept)] for side in (sources, targets))
            before, self._last_kept = [self._last_kept, *kept], kept[-1]
            kept = [*map(or_, kept, before)]
        return _chosen(sources, kept), _chosen(targets, kept)

    def summary(self) -> str:
        counts = self._counts
        dropped = ", ".join(f"{n} {reason}" for reason, n in counts.most_common() if reason != KEPT)
        return f"kept {counts[KEPT]} of {counts.total()} pairs; dropped {dropped or 'none'}"

    def _verdict_in_document(self, pair: Pair) -> str:
        previous, self._previous = self._previous, pair.source
        return self._verdict(pair._replace(previous=previous)) if pair.longer else BOUNDARY

    def _verdict(self, pair: Pair) -> str:
        for reason, drops in self._rules.items():
            if drops(pair):
                return reason
        return KEPT


def _chosen(lines: list[bytes], kept: list[bool]) -> bytes:
    return b"\n".join([*itertools.compress(lines, kept), b""])


def _sizes(cutter: WordCutter, block: Block) -> Iterator[int]:
    """The number of words on each line."""
    return map(len, map(bytes.split, cutter.lines(block.data).split(b"\n")))


def _pair(source: bytes, target: bytes, one: int, other: int) -> Pair:
    return Pair(source, target, one, other) if one < other else Pair(source, target, other, one)
