"""Opening and compiling a table of any kind: phrases (text, stored or compact) or rules."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import link_or_copy
from mtpipe.formats import arrays
from mtpipe.phrases.reordering import REORDERING_SCORES
from mtpipe.phrases.scoring import PHRASE_SCORES
from mtpipe.ragged import Array
from mtpipe.tables import rules, stored
from mtpipe.tables.compact import table as compact
from mtpipe.tables.table import ReorderingTable, Table, TableFile


class _ComesWithPairs(NamedTuple):
    """A compact table's reordering scores are in its `Pairs`, so other pairs have none."""

    score_count: int

    def scores_of(self, sources: Array, targets: Array, ranks: Array) -> Array:
        return np.zeros((len(sources), self.score_count), np.float32)


def load(file: TableFile, threads: int) -> Table | ReorderingTable:
    if rules.holds_rules(file.path):
        return rules.load(file, threads)
    if not arrays.is_saved(file.path, compact.KIND):
        return stored.load(file, threads)
    score_count = PHRASE_SCORES if file.has_entries else REORDERING_SCORES
    if file.score_count != score_count:
        raise UserError(f"has {score_count} scores; check num-features in moses.ini", file.path)
    if file.has_entries:
        return compact.load(file.path, file.serves_both)
    if not file.serves_both:
        message = "is a compact table, so it must be the phrase table too; fix moses.ini"
        raise UserError(message, file.path)
    return _ComesWithPairs(score_count)


def target_tokens(table: Table) -> list[bytes]:
    """The commonest first. Only a compact table has such a list."""
    if not isinstance(table, compact.CompactTable):
        return []
    return table.contents.target_words.spellings.values.tobytes().split(b" ")[1:-1]


def save(file: TableFile, path: Path, threads: int) -> None:
    """Write the table in a form that is memory-mapped."""
    if any(arrays.is_saved(file.path, kind) for kind in (compact.KIND, rules.KIND)):
        load(file, threads)
        link_or_copy(file.path, path)
    elif rules.holds_rules(file.path):
        rules.save(file, path, threads)
    else:
        stored.save(file, path, threads)
