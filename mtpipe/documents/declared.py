"""Documents that name their own encoding, in words or by a byte-order mark, and how to save them.

A corpus is not read this way: it is UTF-8 unless the user says otherwise.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from mtpipe.files import TextFile

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # which starts as UTF-16's does
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Saved(NamedTuple):
    """A whole document, and the habits of whatever saved it."""

    text: str  # each line ends in LF, unless it is `exact`
    encoding: str
    mark: bytes
    newline: str
    last_newline: bool
    exact: bool = False  # whether the text keeps whatever line ends it had

    def lines(self) -> list[str]:
        return self.text.split("\n")[:-1]

    def encode(self, text: str) -> bytes:
        """Other text, saved in the same way. Only markup may be given an encoding with gaps."""
        if self.exact:  # a resource file's escape may spell half a character
            errors = "backslashreplace" if self.encoding.startswith("utf") else "xmlcharrefreplace"
        else:
            errors = "surrogateescape" if self.encoding == "utf-8" else "xmlcharrefreplace"
            text = text if self.last_newline else text.removesuffix("\n")
            text = text.replace("\n", self.newline)
        return self.mark + text.encode(self.encoding, errors)

    def in_unicode(self) -> "Saved":
        """For a format with no way to write the letters that an older encoding lacks."""
        return self if self.encoding.startswith("utf") else self._replace(encoding="utf-8")

    def line_counter(self) -> Callable[[int], int]:
        """Gives the line of each place, if they are asked for in order."""
        line, last, line_end = 1, 0, self.newline[-1] if self.exact else "\n"

        def line_of(at: int) -> int:
            nonlocal line, last
            line, last = (
                line + self.text.count(line_end, last, at),
                at,
            )
            return line

        return line_of


def saved_lines(file: TextFile) -> Iterator[str]:
    """The lines, even if only CR ends them, as some Mac programs save tables and subtitles."""
    chunks = file.chunks()
    first = next(chunks, b"")
    file = file._replace(encoding=_MARKS.get(_mark(first), file.encoding))
    blocks = file._replace(cr_ends_lines=True).split(chain([first] if first else [], chunks))
    lines = (line for block in blocks for line in block.lines())
    head = list(islice(lines, 2))
    return chain(head[0].split("\r") if len(head) == 1 else head, lines)


def read_saved(
    file: TextFile,
    data: bytes,
    declaration: re.Pattern[bytes] | None = None,
    codec_of: Callable[[str], str] = str,
) -> Saved:
    """The declaration counts if there is no mark, and the user named no other encoding."""
    encoding = _MARKS.get(mark := _mark(data), file.encoding or "utf-8")
    if not mark and encoding == "utf-8" and declaration and (match := declaration.search(data)):
        encoding = _declared(codec_of(match[1].decode()), data)
    blocks = file._replace(encoding=encoding, cr_ends_lines=True).split([data] if data else [])
    text = b"".join([block.data for block in blocks]).decode()
    text = text.replace("\r", "\n") if text.count("\n") == 1 else text
    raw = data.decode(encoding)
    feeds, pairs = raw.count("\n"), raw.count("\r\n")
    newline = "\r\n" if 2 * pairs > feeds else "\r" if text.count("\n") > feeds + 1 else "\n"
    return Saved(text, encoding, mark, newline, raw.endswith(("\n", "\r")))


def read_exact(file: TextFile, data: bytes, declaration: re.Pattern[bytes] | None = None) -> Saved:
    saved = read_saved(file, data, declaration)
    return saved._replace(text=data.removeprefix(saved.mark).decode(saved.encoding), exact=True)


def is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _mark(data: bytes) -> bytes:
    return next(filter(data.startswith, _MARKS), b"")


def _declared(name: str, data: bytes) -> str:
    """Bytes that are valid UTF-8 are taken as such: people convert files and leave the name in."""
    try:
        if "a".encode(name) != b"a":  # or we could not have read the name
            return "utf-8"
    except (LookupError, UnicodeError):
        return "utf-8"  # which may fail, and ask for --encoding
    if not data.isascii() and is_utf8(data):
        return "utf-8"
    # What calls itself Latin-1 often holds Windows's quotation marks; browsers read it so too.
    name = codecs.lookup(name).name
    return "cp1252" if name == "iso8859-1" and re.search(b"[\x80-\x9f]", data) else name
