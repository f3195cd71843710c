"""The choices that a user makes about how files are read and filled."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from mtpipe.errors import UserError

if TYPE_CHECKING:
    from mtpipe.documents.segments import Document

LAYOUTS = ("auto", "line", "blank")  # what ends a paragraph of plain text


class NoTexts(UserError):
    """A file holds settings or data, in a format that may also hold texts."""


class ImportSettings(NamedTuple):
    """For taking the text out of a file."""

    format: str | None = None  # in place of what the suffix says
    columns: Sequence[str] = ()  # of a table
    translator: str | None = None  # whose version to take from a WMT file
    assume: Sequence[str] = ()  # languages in place of those that the files name
    paragraphs: str = "auto"  # one of LAYOUTS
    notes: bool = False  # whether a table may have further columns after the two
    memory: bool = False  # whether every plural form counts, and white space inside a text stays
    languages: Sequence[str] = ()  # those that are wanted, if the user has named them


class FillSettings(NamedTuple):
    """For putting translations into a file."""

    format: str | None = None  # in place of what the suffix says
    paragraphs: str | None = None  # one of LAYOUTS, unless plain text has a sentence a line
    columns: Sequence[str] = ()  # of a table, to translate
    into: str | None = None  # the column to fill
    encoding: str = "utf-8"
    insist: bool = False  # whether the user named the format, so that no file is taken for data
    translated: "Document | None" = None  # a resource file in the target language, to draw on
    anchors: Sequence[str] = ()  # those in a Markdown file that other files link to
