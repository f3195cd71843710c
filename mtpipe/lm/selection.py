"""Finding the lines of a pool that are like a sample, by cross-entropy difference.

As in Moore and Lewis (2010), one model learns the sample, another as much of the pool, and both
know only the words that the sample has twice. A line that trained the pool's model would seem
typical of the pool, so it is judged by a second such model.
"""

import itertools
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import numpy as np

from mtpipe.files import BLOCK_BYTES, TextFile
from mtpipe.lm.model import Model
from mtpipe.lm.score import score_lines
from mtpipe.lm.writing import small_model
from mtpipe.memory import default_budget
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array, from_rows
from mtpipe.vocabulary import Vocabulary, count_lines

_OTHER = b"<other>"
_EMPTY_LINE = 99  # its score, which is above any other


class Pool(ExitStack):
    """A text that may be a pipe, kept in a nameless file so that it can be read again."""

    def __init__(self, text: TextFile, column: int | None) -> None:
        super().__init__()
        self._copy, self._column = self.enter_context(tempfile.TemporaryFile()), column
        self.lines = 0
        for block in text.blocks():
            for number, line in enumerate(block.lines() if column else (), block.first_line):
                if line.count("\t") + 1 < (column or 0):
                    raise text.error(f"has no column {column}; separate columns by tabs", number)
            self._copy.write(block.data)
            self.lines += count_lines(block.data)

    def batches(self) -> Iterator[list[bytes]]:
        self._copy.seek(0)
        return iter(lambda: self._copy.readlines(BLOCK_BYTES), [])

    def judged(self, lines: Iterable[bytes]) -> bytes:
        """The text that is to be judged in some of the lines."""
        if not self._column:
            return b"".join(lines)
        return b"".join(line[:-1].split(b"\t")[self._column - 1] + b"\n" for line in lines)

    def chosen(self, marked: Array) -> Iterator[list[bytes]]:
        first = 0
        for batch in self.batches():
            yield list(itertools.compress(batch, marked[first : (first := first + len(batch))]))


class _Known:
    """Respells text with just the words that a sample repeats."""

    def __init__(self, blocks: list[bytes]) -> None:
        every = Vocabulary()
        ids = np.concatenate([every.encode(block).values for block in blocks])
        words = [_OTHER, *itertools.compress(every.words(), np.bincount(ids) > 1)]
        self._vocabulary = Vocabulary(words)
        spelt = [word + b" " for word in self._vocabulary.words()]
        self._spellings, self._end = from_rows([*spelt, b"\n"], np.uint8), len(spelt)

    def __call__(self, block: bytes) -> bytes:
        ids, starts = self._vocabulary.encode(block)
        ids = np.insert(np.where(ids < self._end, ids, 0), starts[1:], self._end)
        return self._spellings.take(ids).values.tobytes()


def differences(sample: TextFile, pool: Pool, order: int, threads: int = 1) -> Array:
    """For each line, in log10 for each token. Below 0 it is more like the sample than the pool."""
    blocks = [block.data for block in sample.blocks()]
    if not any(map(bytes.strip, blocks)):
        raise sample.error("has no words; give a sample of the text that you want")
    known = _Known(blocks)

    def model(blocks: Iterable[bytes]) -> Model:
        text = itertools.chain([_OTHER + b"\n"], map(known, blocks))
        return small_model(text, str(sample), order, default_budget(), threads)

    stride = max(2, pool.lines // sum(map(count_lines, blocks)))
    first, second = np.zeros((2, pool.lines), np.bool_)
    first[::stride] = second[stride // 2 :: stride] = True
    wanted = model(blocks)
    usual, spare = (model(map(pool.judged, pool.chosen(own))) for own in (first, second))

    def scores(general: Model, batches: Iterable[list[bytes]]) -> Array:
        texts = (known(pool.judged(batch)) for batch in batches)
        found = ordered_map(lambda text: _difference(wanted, general, text), texts, threads)
        return np.concatenate([np.zeros(0, np.float32), *found])

    result = scores(usual, pool.batches())
    result[first] = scores(spare, pool.chosen(first))
    return result


def _difference(wanted: Model, general: Model, text: bytes) -> Array:
    ours, theirs = score_lines(wanted, text), score_lines(general, text)
    difference = (theirs["total"] - ours["total"]) / ours["tokens"]
    return np.where(ours["tokens"] > 1, difference, _EMPTY_LINE).astype(np.float32)


def best(scores: Array, top: int | None) -> Array:
    """Marks the `top` lowest scores, or else those below 0."""
    if top is None:
        return scores < 0
    marked = np.zeros(len(scores), np.bool_)
    marked[np.argsort(scores, kind="stable")[:top]] = True
    return marked & (scores < _EMPTY_LINE)
