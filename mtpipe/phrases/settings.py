"""How phrase tables are built. The command, the build and Python callers all read this record."""

import re
from typing import NamedTuple

from mtpipe.errors import UserError

SMOOTHINGS = ("none", "good-turing", "kneser-ney")
REORDERINGS = ("wbe", "hier", "none")
LENGTHS = range(1, 33)
TOPS = range(1, 10**9 + 1)
THRESHOLD = r"a[+-]e|\d+(\.\d+)?"


class PhraseSettings(NamedTuple):
    max_length: int = 7
    smoothing: str = "kneser-ney"
    reordering: str = "wbe"
    top: int | None = None
    significance: str | None = None
    memory: int = 2 << 30  # bytes; neither this nor the threads change the tables
    threads: int = 1

    def check(self) -> None:
        """Compiled code relies on these limits."""
        valid = {
            "max_length": self.max_length in LENGTHS,
            "smoothing": self.smoothing in SMOOTHINGS,
            "reordering": self.reordering in REORDERINGS,
            "top": self.top is None or self.top in TOPS,
            "significance": self.significance is None or re.fullmatch(THRESHOLD, self.significance),
        }
        for name in valid:
            if not valid[name]:
                raise UserError(f"{name} cannot be {getattr(self, name)}; see mt-phrases --help")
