"""A resource file as its format's reader describes it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mtpipe.documents.edits import Span
from mtpipe.documents.segments import Segment

Key = tuple[str, ...]
Writer = Callable[[Segment], str]  # escapes and quotes a text as the file would


class Text(NamedTuple):
    key: Key
    span: Span
    segment: Segment
    write: Writer


class Form(NamedTuple):
    """One of a plural's entries."""

    text: Text
    entry: Span  # with its key, but with no comma
    category: Span  # that part of its key


class Plural(NamedTuple):
    key: Key
    forms: dict[str, Form]  # by category, in the file's order
    comma: bool = False  # whether commas part the entries
    ordinal: bool = False
    own_zero: bool = False  # whether `zero` is used for 0 in every language, as in Rails


class Label(NamedTuple):
    """Where a file names its language."""

    language: str
    span: Span
    write: Callable[[str], str] = str


class Resource(NamedTuple):
    items: Sequence[Text | Plural]
    label: Label | None = None
