"""A table of hierarchical rules: read from Moses's text, or memory-mapped.

It is asked as a phrase table is, by the keys of source sides. Those without gaps are phrases.
"""

import io
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import Block, TextFile
from mtpipe.formats import arrays
from mtpipe.formats.arrays import Spool
from mtpipe.formats.rule_reader import RuleRows, is_rule, read_rules
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged, frozen
from mtpipe.tables.columns import in_buckets, in_memory
from mtpipe.tables.compact.numbers import STEPS, encode
from mtpipe.tables.compact.words import read_words, spaced
from mtpipe.tables.rule_rows import RUN, Contents, look_up, pack
from mtpipe.tables.sides import new_filter
from mtpipe.tables.table import Pairs, Phrases, TableFile
from mtpipe.vocabulary import Vocabulary, as_array, count_lines

KIND, VERSION = "rule-table", 1


class RuleTable(NamedTuple):
    contents: Contents
    sides: Array  # a filter, as in `tables.sides`
    longest: int  # among the source sides without gaps
    rounded: bool  # a score's code counts steps below 0, as in a compact table; else it is its bits

    def look_up(self, phrases: Phrases) -> Pairs:
        pairs, codes = look_up(self.contents, np.ascontiguousarray(phrases.spans["key"]))
        scores = 0 - codes.astype(np.float32) / STEPS if self.rounded else codes.view(np.float32)
        return pairs._replace(scores=scores)

    def sample(self) -> list[list[bytes]]:
        words = self.contents.words.spellings
        return [[words.row(n).tobytes()[:-1]] for n in range(0, words.rows, 1 + words.rows // 20)]


def holds_rules(path: Path) -> bool:
    """A text is known by its first line. A pipe is left unread."""
    if arrays.is_saved(path, KIND) or not os.path.isfile(path):
        return os.path.isfile(path)
    start = next(TextFile(path).chunks(1 << 16), b"")
    return is_rule(start.lstrip().partition(b"\n")[0])


def load(file: TableFile, threads: int) -> RuleTable:
    """The checksum covers every byte, so look-up need not check what it reads."""
    if not file.has_entries:
        raise UserError("holds hierarchical rules, not reordering scores; fix moses.ini", file.path)
    if arrays.is_saved(file.path, KIND):
        columns, settings = arrays.load(file.path, KIND, VERSION)
    else:
        packer, text = _Packer(io.BytesIO(), file.score_count, False), TextFile(file.path, None)
        made, settings = packer.pack(text, text.blocks(), threads)
        columns = {name: frozen(in_memory(column)) for name, column in made.items()}
    if settings["scores"] != file.score_count:
        message = f"has {settings['scores']} scores; check num-features in moses.ini"
        raise UserError(message, file.path)
    words, shapes = read_words(columns["words"]), Ragged(columns["shapes"], columns["shape_starts"])
    found = columns["buckets"], columns["runs"], columns["rows"]
    contents = Contents(*found, words, shapes, file.score_count)
    return RuleTable(contents, columns["sides"], settings["longest"], settings["rounded"])


def save(file: TableFile, path: Path, threads: int, rounded: bool = False) -> None:
    """Compile a text. `rounded` keeps probabilities to within 3%, in a third of the room."""
    text = TextFile(file.path, encoding=None)
    _save(text, text.blocks(), file.score_count, path, threads, rounded)


def save_blocks(lines: Iterable[bytes], score_count: int, path: Path, threads: int) -> None:
    """Compile a text that is never written, with its scores rounded."""
    text = TextFile(path, encoding=None)
    _save(text, text.split(lines, count_lines), score_count, path, threads, rounded=True)


def _save(
    text: TextFile, blocks: Iterable[Block], scores: int, path: Path, threads: int, rounded: bool
) -> None:
    with tempfile.TemporaryFile(dir=path.parent) as rows:
        packed = _Packer(rows, scores, rounded).pack(text, blocks, threads)
        arrays.save(path, KIND, VERSION, *packed)


class _Packer:
    def __init__(self, file: IO[bytes], score_count: int, rounded: bool) -> None:
        self._score_count, self._rounded, self._longest = score_count, rounded, 0
        self._rows = Spool(file, np.empty(0, np.uint8))
        self._runs = Spool(io.BytesIO(), np.empty(0, RUN))
        self._prefixes, self._sides = (Spool(io.BytesIO(), np.empty(0, "u8")) for _ in range(2))
        self._words, self._shapes = Vocabulary(), Vocabulary()

    def pack(
        self, text: TextFile, blocks: Iterable[Block], threads: int
    ) -> tuple[dict[str, Array | Spool], dict[str, Any]]:
        """The arrays and the settings of a table's file."""
        read = ordered_map(lambda b: (b, read_rules(text, b, self._score_count)), blocks, threads)
        for block, rows in progress(read, Path(text.path).name, "MB"):
            self._add(as_array(block.data), rows)
            if self._rows.nbytes >= 2**32:
                raise text.error("has over 4 GiB of rules once compiled; prune it")
        buckets, runs = in_buckets(in_memory(self._runs))
        keys = (np.unique(in_memory(own)) for own in (self._prefixes, self._sides))
        columns: dict[str, Array | Spool] = {
            "buckets": buckets,
            "runs": runs,
            "rows": self._rows,
            "words": spaced(self._words.spellings),
            "shapes": self._shapes.spellings.values,
            "shape_starts": self._shapes.spellings.starts,
            "sides": new_filter(*keys),
        }
        settings = dict(scores=self._score_count, longest=self._longest, rounded=self._rounded)
        return columns, settings

    def _add(self, text: Array, rows: RuleRows) -> None:
        words = Ragged(self._words.intern(text, rows.words.values), rows.words.starts)
        bounds = np.stack((rows.shapes.starts[:-1], rows.shapes.starts[1:]), axis=1)
        shapes = self._shapes.intern(frozen(rows.shapes.values), bounds)
        codes = rows.scores.view(np.uint32)
        if self._rounded:
            codes = np.maximum(0.5 - STEPS * rows.scores, 0).astype(np.uint32)
        numbers, runs = pack(rows.sources, shapes, words, codes)
        data, starts = encode(numbers)
        runs["start"] = self._rows.nbytes + starts[runs["start"]]
        self._rows.append(data)
        self._runs.append(runs)
        self._prefixes.append(rows.prefixes)
        self._sides.append(np.unique(rows.sources[rows.gaps > 0]))
        self._longest = max(self._longest, rows.longest)
