"""Apple's .strings files: `/* comment */ "key" = "text";`, in UTF-8 or UTF-16."""

import re
from collections.abc import Iterator

import openstep_plist

from mtpipe.documents.declared import Saved, read_exact
from mtpipe.documents.resources.comments import is_marked
from mtpipe.documents.resources.keyed import document_of, entries_of
from mtpipe.documents.resources.records import Resource, Text
from mtpipe.documents.segments import Document, Segment, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Entries
from mtpipe.files import TextFile

_GAP = r"(?:\s++|//[^\r\n]*+|/\*(?s:.*?)\*/)*+"
_STRING = r""""(?:[^"\\]++|\\(?s:.))*+"|'(?:[^'\\]++|\\(?s:.))*+'|[\w$:.-][\w$/:.-]*+"""
_ENTRY = re.compile(
    rf"(?P<above>{_GAP})(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;"
    r"(?P<beside>[ \t]*+(?://[^\r\n]*+|/\*.*?\*/(?=[ \t]*+[\r\n])))?"
)
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_ESCAPES[0] = r"\U0000"


def read_entries(file: TextFile, settings: ImportSettings) -> Entries:
    saved = _read(file, file.whole())
    return entries_of(file, saved, Resource(list(_texts(file, saved))), settings)


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = _read(file, data)
    return document_of(file, saved, Resource(list(_texts(file, saved))), languages, settings)


def _read(file: TextFile, data: bytes) -> Saved:
    if data.startswith((b"bplist", b"<?xml")):
        raise file.error("is a compiled property list; take the file from the project's source")
    return read_exact(file, data).in_unicode()


def _texts(file: TextFile, saved: Saved) -> Iterator[Text]:
    at, text = 0, saved.text
    while entry := _ENTRY.match(text, at):
        at = entry.end()
        if entry["value"] and not (is_marked(entry["above"]) or is_marked(entry["beside"] or "")):
            key, value = _unquoted(entry["key"]), _unquoted(entry["value"])
            yield Text((key,), entry.span("value"), [value], _quoted)
    if (at := re.compile(_GAP).match(text, at).end()) < len(text):  # type: ignore[union-attr]
        raise file.error('not of the form "key" = "text"; repair it', saved.line_counter()(at))


def _unquoted(string: str) -> str:
    if "\\" in string:
        return openstep_plist.loads(string)
    return string[1:-1] if string[0] in "\"'" else string


def _quoted(segment: Segment) -> str:
    return '"' + written(segment).translate(_ESCAPES) + '"'
