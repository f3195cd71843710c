"""Dropping the sentence pairs that would harm training."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mtpipe.files import Block

KEPT = "kept"


class Pair(NamedTuple):
    source: bytes
    target: bytes
    shorter: int  # words on the shorter side
    longer: int


Rules = dict[str, Callable[[Pair], bool]]  # a reason, and the test for pairs dropped for it


def length_rules(min_words: int, max_words: int, ratio: float) -> Rules:
    return {
        "empty": lambda pair: pair.shorter == 0,
        "too short": lambda pair: pair.shorter < min_words,
        "too long": lambda pair: pair.longer > max_words,
        "bad length ratio": lambda pair: pair.longer > ratio * pair.shorter,
    }


def clean(
    blocks: Iterable[tuple[Block, ...]], rules: Rules, counts: Counter[str]
) -> Iterator[tuple[bytes, bytes]]:
    """Yield the kept lines of both sides, counting each pair under its first reason or KEPT."""
    for source, target in blocks:
        pairs = list(map(_pair, source.data.split(b"\n")[:-1], target.data.split(b"\n")))
        verdicts = [_verdict(pair, rules) for pair in pairs]
        counts.update(verdicts)
        kept = [pair for pair, verdict in zip(pairs, verdicts) if verdict == KEPT]
        yield (
            b"".join(pair.source + b"\n" for pair in kept),
            b"".join(pair.target + b"\n" for pair in kept),
        )


def summary(counts: Counter[str]) -> str:
    dropped = [f"{count} {reason}" for reason, count in counts.most_common() if reason != KEPT]
    return f"kept {counts[KEPT]} of {counts.total()} pairs; dropped {', '.join(dropped) or 'none'}"


def _pair(source: bytes, target: bytes) -> Pair:
    return Pair(source, target, *sorted((len(source.split()), len(target.split()))))


def _verdict(pair: Pair, rules: Rules) -> str:
    for reason, drops in rules.items():
        if drops(pair):
            return reason
    return KEPT
