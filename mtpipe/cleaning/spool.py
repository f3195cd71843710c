"""A corpus kept on disk between passes, since its files may be pipes."""

import itertools
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from mtpipe.ragged import Array
from mtpipe.text.clean import KEPT, Judged

_BATCH_BYTES = 2 << 20
_RUN = 32  # pairs; a sample keeps neighbours together


class Spool:
    """Gives the pairs back in batches that do not depend on how they arrived."""

    def __init__(self, blocks: Iterable[Judged], file: IO[bytes]) -> None:
        self._file, self.pairs, self._kept_bytes = file, 0, 0
        for _, sources, targets, verdicts in blocks:
            rows = zip(sources, targets, map(str.encode, verdicts))
            file.write(b"\n".join([*itertools.chain.from_iterable(rows), b""]))
            self.pairs += len(verdicts)
            kept = [verdict == KEPT for verdict in verdicts]
            self._kept_bytes += sum(map(len, itertools.compress(sources + targets, kept + kept)))
        self.most_batches = 1 + file.tell() // _BATCH_BYTES

    def __iter__(self) -> Iterator[Judged]:
        self._file.seek(0)
        first_line = 1
        while lines := self._file.readlines(_BATCH_BYTES):
            lines += itertools.islice(self._file, -len(lines) % 3)
            lines = [line[:-1] for line in lines]
            yield Judged(first_line, lines[::3], lines[1::3], list(map(bytes.decode, lines[2::3])))
            first_line += len(lines) // 3

    def sample(self, size: int) -> tuple[list[bytes], list[bytes]]:
        """About `size` bytes of the pairs that are kept so far, from all over the corpus."""
        sources: list[bytes] = []
        targets: list[bytes] = []
        for batch in self:
            numbers = batch.first_line + np.arange(len(batch.verdicts))
            chosen = in_sample(numbers, size / max(self._kept_bytes, 1))
            chosen &= [verdict == KEPT for verdict in batch.verdicts]
            sources += itertools.compress(batch.sources, chosen)
            targets += itertools.compress(batch.targets, chosen)
        return sources, targets


def in_sample(numbers: Array, share: float) -> Array:
    """Which of these line numbers lie in evenly spaced runs that make up that share."""
    return numbers // _RUN * share % 1 < share
