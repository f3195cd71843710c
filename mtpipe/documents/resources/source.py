"""A resource file's text, exactly as it was saved, with whatever line ends it has."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from mtpipe.documents.declared import read_saved
from mtpipe.files import TextFile

_LONGEST_COMMENT = 300


class Exact(NamedTuple):
    text: str
    encoding: str
    mark: bytes
    newline: str  # for lines that are added

    def encode(self, text: str) -> bytes:
        """Other text, saved in the same way. Only XML may be given an encoding with gaps."""
        unicode = self.encoding.startswith("utf")
        return self.mark + text.encode(
            self.encoding, "backslashreplace" if unicode else "xmlcharrefreplace"
        )

    def in_unicode(self) -> "Exact":
        return self if self.encoding.startswith("utf") else self._replace(encoding="utf-8")

    def line_counter(self) -> Callable[[int], int]:
        """Gives the line of each place, if they are asked for in order."""
        line, last = 1, 0

        def line_of(at: int) -> int:
            nonlocal line, last
            line, last = line + self.text.count(self.newline[-1], last, at), at
            return line

        return line_of

    def comment(self, start: int, end: int, marker: str) -> str:
        """The comments on the line above an entry, and after it on its own."""
        beside = _beside(marker).match(self.text, end)
        lines = self.text[max(0, start - _LONGEST_COMMENT) : start].rsplit(self.newline[-1], 2)
        above = lines[-2].strip() if len(lines) > 1 and not lines[-1].strip(" \t-") else ""
        return (above if above.startswith(marker) else "") + ("\n" + beside[1] if beside else "")


@cache
def _beside(marker: str) -> re.Pattern[str]:
    return re.compile(rf"[-+:, \t]*({marker}[^\r\n]*)")


def read_exact(file: TextFile, data: bytes, declaration: re.Pattern[bytes] | None = None) -> Exact:
    saved = read_saved(file, data, declaration)
    text = data.removeprefix(saved.mark).decode(saved.encoding)
    return Exact(text, saved.encoding, saved.mark, saved.newline)
