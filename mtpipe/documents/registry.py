"""Every format of users' files. A new one is a module in formats/ and a line in FORMATS.

A module defines the function that goes with what its files hold:

    PAIRS   read_units(file, settings)       an iterator of Unit
    KEYED   read_entries(file, settings)     a dict from each key to its Entry
    PROSE   read_paragraphs(file, settings)  an iterator of Paragraph
    LINES   as PROSE

If its files can be translated, it also defines `open_document(file, data, languages, settings)`,
which returns a Document. `settings.format` names the format, for a module that serves several.
A module is imported only when a file needs it, since some of the parsers are slow to load.
"""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from mtpipe.documents.settings import FillSettings, ImportSettings

if TYPE_CHECKING:  # commands import this module to list their choices
    from mtpipe.documents.segments import Document
    from mtpipe.documents.units import Entries, Paragraph, Unit
    from mtpipe.files import TextFile


class Holds(Enum):
    """What a file holds, which decides how its text is paired with a translation."""

    PAIRS = auto()  # both languages
    KEYED = auto()  # one language, paired with another file by key
    PROSE = auto()  # one language, paired by the sentence aligner
    LINES = auto()  # one language, paired line by line


class Format(NamedTuple):
    module: str
    suffixes: str
    holds: Holds
    translatable: bool = False
    columns: bool = False  # whether tabs and runs of spaces are layout, as in a program's help


FORMATS = {
    "text": Format("text", ".txt", Holds.LINES, True),
    "html": Format("html", ".html .htm .xhtml", Holds.PROSE, True),
    "docx": Format("docx", ".docx .docm .dotx .dotm", Holds.PROSE, True, columns=True),
    "odt": Format("odt", ".odt .ott", Holds.PROSE, True, columns=True),
    "srt": Format("subtitles", ".srt", Holds.PROSE, True),
    "vtt": Format("subtitles", ".vtt", Holds.PROSE, True),
    "po": Format("po", ".po .pot", Holds.PAIRS, True, columns=True),
    "mo": Format("mo", ".mo .gmo", Holds.PAIRS),
    "xliff": Format("xliff", ".xliff .xlf .sdlxliff .mqxliff .mxliff", Holds.PAIRS, True),
    "tmx": Format("tmx", ".tmx", Holds.PAIRS),
    "tsv": Format("tables", ".tsv .tab", Holds.PAIRS, True),
    "csv": Format("tables", ".csv", Holds.PAIRS, True),
    "wmt-xml": Format("wmt", ".xml", Holds.PAIRS),
    "sgml": Format("wmt", ".sgm .sgml", Holds.KEYED),
}


def _holding(*kinds: Holds) -> tuple[str, ...]:
    return tuple(name for name, format in FORMATS.items() if format.holds in kinds)


HIDDEN = ".", "~$"  # how such names start; Word keeps ~$name.docx beside a file that is open
MEMORY_FORMATS = _holding(Holds.PAIRS)
PROSE_FORMATS = _holding(Holds.PROSE)
DOCUMENT_FORMATS = _holding(Holds.LINES, Holds.PROSE)
TRANSLATED_FORMATS = tuple(name for name, format in FORMATS.items() if format.translatable)


def format_of(path: str | os.PathLike[str]) -> str | None:
    """The format that a file's name promises."""
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", os.fspath(path).lower())
    fits = (key for key, format in FORMATS.items() if name.endswith(tuple(format.suffixes.split())))
    return next(fits, None)


def language_suffix(path: str | os.PathLike[str], languages: tuple[str, ...]) -> str | None:
    """de for corpus.de or corpus.de.gz."""
    suffixes = reversed(os.path.basename(path).split(".")[1:])
    return next((suffix for suffix in suffixes if suffix in languages), None)


def module_of(format: str) -> ModuleType:
    return import_module(f"mtpipe.documents.formats.{FORMATS[format].module}")


def read_units(file: "TextFile", format: str, settings: ImportSettings) -> Iterator["Unit"]:
    return module_of(format).read_units(file, settings._replace(format=format))


def read_entries(file: "TextFile", format: str, settings: ImportSettings) -> "Entries":
    return module_of(format).read_entries(file, settings._replace(format=format))


def read_paragraphs(
    file: "TextFile", format: str | None = None, layout: str = "auto"
) -> Iterator["Paragraph"]:
    """A file whose format has no paragraphs, or is not known, is read as plain text."""
    format = format or format_of(file.path)
    format = format if format in DOCUMENT_FORMATS else "text"
    return module_of(format).read_paragraphs(file, ImportSettings(format, paragraphs=layout))


def open_document(
    file: "TextFile", data: bytes, format: str, languages: tuple[str, str], settings: FillSettings
) -> "Document":
    """The file's text, and a way to write the file with translations in its place."""
    return module_of(format).open_document(file, data, languages, settings._replace(format=format))
