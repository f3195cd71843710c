"""Java's resource bundles. A text with an argument such as {0} is read as MessageFormat does."""

import re
from collections.abc import Iterator
from functools import partial

import javaproperties

from mtpipe.documents.declared import Saved, is_utf8, read_exact
from mtpipe.documents.resources.comments import is_marked
from mtpipe.documents.resources.keyed import document_of, entries_of
from mtpipe.documents.resources.records import Resource, Text
from mtpipe.documents.resources.settings_files import is_in_doubt, refuse_data
from mtpipe.documents.segments import (
    Document,
    Kind,
    Segment,
    Shown,
    merged,
    shown_text,
    written,
)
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
    saved = _read(file, file.whole())
    return entries_of(file, saved, Resource(list(_texts(file, saved))), settings)


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = _read(file, data)
    texts = list(_texts(file, saved))
    if is_in_doubt(file, languages, settings):
        refuse_data(file, (shown_text(text.segment) for text in texts), settings)
    return document_of(file, saved, Resource(texts), languages, settings)


def _read(file: TextFile, data: bytes) -> Saved:
    """As Java reads a bundle: in Latin-1, unless it is valid UTF-8."""
    if file.encoding == "utf-8" and not is_utf8(data):
        file = file._replace(encoding="latin-1")
    return read_exact(file, data)


def _texts(file: TextFile, saved: Saved) -> Iterator[Text]:
    # Before version 9, Java reads only Latin-1, and escapes suit every version.
    ascii_only = saved.text.isascii() or not saved.encoding.startswith("utf")
    writers = [partial(_written, ascii_only, doubled) for doubled in (False, True)]
    at, marked = 0, False
    try:
        for line in javaproperties.parse(saved.text):
            if isinstance(line, javaproperties.KeyValue) and line.value and not marked:
                start = _KEY.match(saved.text, at).end()  # type: ignore[union-attr]
                span = start, at + len(line.source_stripped)
                message = _ARGUMENT.search(line.value) is not None
                segment: Segment = _message(line.value) if message else [line.value]
                yield Text((line.key,), span, segment, writers[message])
            marked = isinstance(line, javaproperties.Comment) and (marked or is_marked(line.source))
            at += len(line.source)
    except javaproperties.InvalidUEscapeError as error:
        cause = f"{error.escape} is not a valid escape"
        raise file.error(f"{cause}; double its backslash", saved.line_counter()(at)) from None


def _message(value: str) -> Segment:
    """Two apostrophes stand for one, and a pair round a brace makes it a plain character."""
    return merged(
        part if n % 2 == 0 else Shown(Kind.WORD, part, text=part) if part else "'"
        for n, part in enumerate(_QUOTED.split(value))
    )


def _written(ascii_only: bool, doubled: bool, segment: Segment) -> str:
    text = written(segment, lambda text: text.replace("'", "''") if doubled else text)
    text = _TO_ESCAPE[ascii_only].sub(
        lambda c: javaproperties.escape(c[0]), text.translate(_ESCAPES)
    )
    return "\\" * text.startswith((" ", "=", ":")) + text
