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
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.errors import UserError
from mtpipe.progress import log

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
    root: str = ""  # the first element, where other kinds of file have the same suffix
    resource: bool = False  # whether it holds a program's texts, and its path may name a language
    general: bool = False  # whether settings and data are kept in it too


FORMATS = {
    "text": Format("text", ".txt", Holds.LINES, True),
    "html": Format("html", ".html .htm .xhtml", Holds.PROSE, True),
    "markdown": Format("markdown", ".md .markdown", Holds.PROSE, True),
    "docx": Format("docx", ".docx .docm .dotx .dotm", Holds.PROSE, True, columns=True),
    "odt": Format("odt", ".odt .ott", Holds.PROSE, True, columns=True),
    "srt": Format("subtitles", ".srt", Holds.PROSE, True),
    "vtt": Format("subtitles", ".vtt", Holds.PROSE, True),
    "po": Format("po", ".po .pot", Holds.PAIRS, True, columns=True),
    "mo": Format("mo", ".mo .gmo", Holds.PAIRS),
    "xliff": Format("xliff", ".xliff .xlf .sdlxliff .mqxliff .mxliff", Holds.PAIRS, True),
    "tmx": Format("tmx", ".tmx", Holds.PAIRS),
    "tbx": Format("tbx", ".tbx", Holds.PAIRS),
    "tsv": Format("tables", ".tsv .tab", Holds.PAIRS, True),
    "csv": Format("tables", ".csv", Holds.PAIRS, True),
    "wmt-xml": Format("wmt", ".xml", Holds.PAIRS, root="dataset"),
    "sgml": Format("wmt", ".sgm .sgml", Holds.KEYED),
    "json": Format("json", ".json .jsonc", Holds.KEYED, True, resource=True, general=True),
    "arb": Format("json", ".arb", Holds.KEYED, True, resource=True),
    "yaml": Format("yaml", ".yml .yaml", Holds.KEYED, True, resource=True, general=True),
    "properties": Format(
        "properties", ".properties", Holds.KEYED, True, resource=True, general=True
    ),
    "android": Format("android", ".xml", Holds.KEYED, True, root="resources", resource=True),
    "strings": Format("apple_strings", ".strings", Holds.KEYED, True, resource=True),
    "xcstrings": Format("xcstrings", ".xcstrings", Holds.PAIRS, True, resource=True),
    "qt": Format("qt", ".ts", Holds.PAIRS, True, root="TS", resource=True),
}


def _holding(*kinds: Holds) -> tuple[str, ...]:
    return tuple(name for name, format in FORMATS.items() if format.holds in kinds)


HIDDEN = ".", "~$"  # how such names start; Word keeps ~$name.docx beside a file that is open
MEMORY_FORMATS = _holding(Holds.PAIRS)
PROSE_FORMATS = _holding(Holds.PROSE)
DOCUMENT_FORMATS = _holding(Holds.LINES, Holds.PROSE)
TRANSLATED_FORMATS = tuple(name for name, format in FORMATS.items() if format.translatable)


_COMPRESSION = re.compile(r"(?i)\.(gz|bz2|xz|zst)$")
# What pipelines add to the name of a text as they prepare it, or cut it up.
_STAGES = re.compile(
    r"(\.(raw|norm|(de)?tok(enized)?|tc|true|lc|low(er)?(cased?)?|clean|bpe|spm?|seg|\d+))+$"
)
_ROOT = re.compile(r"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<([\w:.-]+)")
_MARKUP = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:[\[\s]*\{\s*"|<\?xml |<!DOCTYPE |<resources|<html)')
_HEAD_BYTES = 1 << 16  # room for a licence before the first element


def _suffix(path: str | os.PathLike[str]) -> str:
    return os.path.splitext("a" + _COMPRESSION.sub("", os.path.basename(path)))[1]


def _named(path: str | os.PathLike[str]) -> list[str]:
    return _with_suffix(_suffix(path).lower())


@cache
def _with_suffix(suffix: str) -> list[str]:
    return [name for name, format in FORMATS.items() if suffix in format.suffixes.split()]


def format_of(path: str | os.PathLike[str]) -> str | None:
    """The format that a file's name promises."""
    return next(iter(_named(path)), None)


def format_in(path: str | os.PathLike[str]) -> str | None:
    """As `format_of`, but looks inside if the name cannot tell: a .ts may be TypeScript."""
    names = _named(path)
    if not (names and FORMATS[names[0]].root and os.path.isfile(path)):
        return next(iter(names), None)
    root = _root(path)
    return next((name for name in names if FORMATS[name].root == root), None)


def _root(path: str | os.PathLike[str]) -> str | None:
    from mtpipe.files import TextFile

    try:
        head = next(TextFile(path).chunks(_HEAD_BYTES), b"")
    except (UserError, OSError):
        return None
    # Without its NULs and its mark, UTF-16 has the same markup as any other encoding.
    match = _ROOT.match(head.replace(b"\0", b"").decode("ascii", "ignore"))
    return match[1].rpartition(":")[2] if match else None


def is_plain(path: str | os.PathLike[str], languages: tuple[str, ...]) -> bool:
    """Whether it is named as corpus.de or corpus.de.tok is. app.de.toml is in another format."""
    return _suffix(_STAGES.sub("", _COMPRESSION.sub("", os.fspath(path))))[1:] in languages


def unknown_format(path: str | os.PathLike[str], verb: str) -> UserError:
    """Why a file is not taken. It never suggests plain text for a file that is not."""
    names, suffix = _named(path), _suffix(path)
    if names and os.path.isfile(path) and not os.path.getsize(path):
        return UserError("is empty", path)
    if roots := [f"<{FORMATS[name].root}>" for name in names if FORMATS[name].root]:
        start = f"is XML that starts with <{root}>" if (root := _root(path)) else "is not XML"
        if root in FORMATS and root != "text":
            return UserError(f"{start}; give --format {root}", path)
        if f"<{root}>" not in roots:
            cause = f"{start}, but the {suffix} files that are read start with {' or '.join(roots)}"
            return UserError(cause, path)
        names = [name for name in names if FORMATS[name].root == root]
    if names:
        return UserError(f"is in the format {names[0]}, which cannot be {verb}", path)
    if suffix:
        return UserError(f"{suffix} is no format that can be {verb}; --help lists those", path)
    return UserError("its name does not tell its format; give --format", path)


def warn_if_structured(file: "TextFile") -> None:
    """For a file that is about to be read as plain text."""
    if (format := format_in(file.path)) not in (None, "text", "tsv", "csv"):
        log.warning("%s: is in the format %s, but is read as plain text", file, format)


def language_suffix(path: str | os.PathLike[str], languages: tuple[str, ...]) -> str | None:
    """de for corpus.de or corpus.de.gz."""
    suffixes = reversed(os.path.basename(path).split(".")[1:])
    return next((suffix for suffix in suffixes if suffix in languages), None)


def warn_if_markup(file: "TextFile", head: bytes) -> None:
    """As `warn_if_structured`, for text that has no name."""
    if _MARKUP.match(head):
        log.warning("%s: looks like JSON or XML, but is read as plain text; give --format", file)


@cache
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
    if format not in DOCUMENT_FORMATS:
        format = "text"
        warn_if_structured(file)
    return module_of(format).read_paragraphs(file, ImportSettings(format, paragraphs=layout))


def open_document(
    file: "TextFile", data: bytes, format: str, languages: tuple[str, str], settings: FillSettings
) -> "Document":
    """The file's text, and a way to write the file with translations in its place."""
    if format == "text":
        warn_if_structured(file)
    settings = settings._replace(format=format, insist=settings.format is not None)
    return module_of(format).open_document(file, data, languages, settings)
