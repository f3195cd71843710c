"""Java's resource bundles. A text with an argument such as {0} is read as MessageFormat does."""

import re
from collections.abc import Iterator
from functools import partial

import javaproperties

from mtpipe.documents.resources.keyed import document_of, entries_of
from mtpipe.documents.resources.messages import is_marked, joined, plain
from mtpipe.documents.resources.records import Resource, Text
from mtpipe.documents.resources.settings_files import is_in_doubt, refuse_data
from mtpipe.documents.resources.source import Exact, read_exact
from mtpipe.documents.segments import Code, Document, Kind, Segment, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Entries
from mtpipe.files import TextFile

_BREAK = r"\\(?:\r\n?|\n)[ \t\f]*+"  # a line is continued
_GAP = rf"(?:[ \t\f]|{_BREAK})*+"
_KEY = re.compile(rf"{_GAP}(?:[^\\=: \t\f\r\n]++|{_BREAK}|\\.)*+{_GAP}[=:]?{_GAP}")
_ARGUMENT = re.compile(r"\{\d+ *[,}]")
_QUOTED = re.compile(r"''|('[{}][^']*+')")
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f"})
_TO_ESCAPE = re.compile(r"[\0-\x1f]+"), re.compile(r"[^ -~]+")


def read_entries(file: TextFile, settings: ImportSettings) -> Entries:
    exact = _read(file, file.whole())
    return entries_of(file, exact, Resource(list(_texts(file, exact))), settings)


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    exact = _read(file, data)
    texts = list(_texts(file, exact))
    if is_in_doubt(file, languages, settings):
        refuse_data(file, (plain(text.segment) for text in texts), settings)
    return document_of(file, exact, Resource(texts), languages, settings)


def _read(file: TextFile, data: bytes) -> Exact:
    """As Java reads a bundle: in Latin-1, unless it is valid UTF-8."""
    if file.encoding == "utf-8" and data.decode(errors="ignore").encode() != data:
        file = file._replace(encoding="latin-1")
    return read_exact(file, data)


def _texts(file: TextFile, exact: Exact) -> Iterator[Text]:
    # Before version 9, Java reads only Latin-1, and escapes suit every version.
    ascii_only = exact.text.isascii() or not exact.encoding.startswith("utf")
    writers = [partial(_written, ascii_only, doubled) for doubled in (False, True)]
    at, marked = 0, False
    try:
        for line in javaproperties.parse(exact.text):
            if isinstance(line, javaproperties.KeyValue) and line.value and not marked:
                start = _KEY.match(exact.text, at).end()  # type: ignore[union-attr]
                span = start, at + len(line.source_stripped)
                message = _ARGUMENT.search(line.value) is not None
                segment: Segment = _message(line.value) if message else [line.value]
                yield Text((line.key,), span, segment, writers[message])
            marked = isinstance(line, javaproperties.Comment) and (marked or is_marked(line.source))
            at += len(line.source)
    except javaproperties.InvalidUEscapeError as error:
        cause = f"{error.escape} is not a valid escape"
        raise file.error(f"{cause}; double its backslash", exact.line_counter()(at)) from None


def _message(value: str) -> Segment:
    """Two apostrophes stand for one, and a pair round a brace makes it a plain character."""
    return joined(
        part if n % 2 == 0 else Code(Kind.WORD, part, part) if part else "'"
        for n, part in enumerate(_QUOTED.split(value))
    )


def _written(ascii_only: bool, doubled: bool, segment: Segment) -> str:
    text = written(segment, lambda text: text.replace("'", "''") if doubled else text)
    text = _TO_ESCAPE[ascii_only].sub(
        lambda c: javaproperties.escape(c[0]), text.translate(_ESCAPES)
    )
    return "\\" * text.startswith((" ", "=", ":")) + text
