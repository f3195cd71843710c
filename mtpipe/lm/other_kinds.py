"""Trie, quantised and rest-cost binaries, through the kenlm package, which not every Python has.

kenlm follows the offsets in a file without checking them, so it runs in processes of its own.
"""

import functools
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from typing import Any

from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.text.filters import in_processes

Sums = tuple[float, int, float, int]  # the fields of `score.SCORE`


def score_with_kenlm(
    path: StrPath, blocks: Iterable[bytes], processes: int
) -> Iterator[list[Sums]]:
    try:
        yield from in_processes(functools.partial(_score, os.fspath(path)), blocks, processes)
    except BrokenExecutor:
        raise UserError("kenlm crashed on it; is it damaged?", path) from None


def _score(path: str, lines: bytes) -> list[Sums]:
    rows = []
    # kenlm would split words at these two control characters; now such words are unknown.
    for line in lines.translate(bytes.maketrans(b"\v\f", b"\xff\xff")).split(b"\n")[:-1]:
        scores = list(_open(path).full_scores(line))
        unknown = [score for score, _, is_unknown in scores if is_unknown]
        rows.append((sum(score[0] for score in scores), len(scores), sum(unknown), len(unknown)))
    return rows


@functools.cache
def _open(path: str) -> Any:
    import kenlm

    try:
        return kenlm.Model(path)
    except OSError as error:
        raise UserError("kenlm cannot load it; is it damaged, or above order 6?", path) from error
