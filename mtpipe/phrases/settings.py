"""How phrase tables are built. The command, the build and Python callers all read this record."""

import re
from typing import NamedTuple

from mtpipe.errors import UserError

SMOOTHINGS = ("none", "good-turing", "kneser-ney")
REORDERINGS = ("wbe", "hier", "none")
LENGTHS = range(1, 33)
SPANS = range(1, 17)
TOPS = range(1, 10**9 + 1)
THRESHOLD = r"a[+-]e|\d+(\.\d+)?"
TEXT_TABLES, COMPACT_TABLE = ("phrase-table.gz", "reordering-table.gz"), "phrase-table.bin"
RULE_TABLE, COMPACT_RULES, GLUE_GRAMMAR = "rule-table.gz", "rule-table.bin", "glue-grammar"
COMPACT_TOP = 20  # translations that a compact table stores for a frequent phrase, if `top` is None


class PhraseSettings(NamedTuple):
    max_length: int = 7
    smoothing: str = "kneser-ney"
    reordering: str = "wbe"
    top: int | None = None
    significance: str | None = None
    memory: int | None = None  # bytes, or the default; neither this nor threads change the tables
    threads: int = 1
    compact: bool = False  # one binary table for our decoder, in place of Moses's two texts
    hierarchical: bool = False  # rules with gaps, for which the settings below are Moses's
    max_span: int = 10
    max_symbols: int = 5
    min_gap: int = 2
    min_count: int = 1
    max_rules: int | None = None
    gaps_only: bool = False

    def check(self) -> None:
        """Compiled code relies on these limits."""
        valid = {
            "max_length": self.max_length in LENGTHS,
            "smoothing": self.smoothing in SMOOTHINGS,
            "reordering": self.reordering in REORDERINGS,
            "top": self.top is None or self.top in TOPS,
            "significance": self.significance is None or re.fullmatch(THRESHOLD, self.significance),
            "max_span": self.max_span in SPANS,
            "max_symbols": self.max_symbols in SPANS,
            "min_gap": self.min_gap in SPANS,
        }
        for name in valid:
            if not valid[name]:
                raise UserError(f"{name} cannot be {getattr(self, name)}; see mt-phrases --help")


def top_for(table_limit: int) -> int | None:
    """The `top` for a decoder with this table limit (0 is none), or None if the default will do."""
    top = min(table_limit or TOPS[-1], TOPS[-1])
    return top if top > COMPACT_TOP else None
